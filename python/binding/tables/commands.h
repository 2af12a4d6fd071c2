// Functions and methods whose keywords come from a declaration, and among them every command.
#pragma once

#include <functional>
#include <string>

#include "binding/parts.h"
#include "binding/tables/signature.h"

namespace rankfold::python {

// Defines functions, and gathers their type stubs.
class Definitions {
 public:
  // It gets all arguments by their names, among them "self", and takes out those that are no options.
  using Body = std::function<py::object(py::dict& arguments)>;

  Definitions(py::module_& module, TableClass& table) : module_(module), table_(table) {}

  void define(const Signature& signature, Body body);
  // Each of registered_commands() that gives a table.
  void define_commands();
  // Adds _generated_stubs() to the module.
  void publish_stubs();

 private:
  py::module_& module_;
  TableClass& table_;
  std::string method_stubs_;
  std::string function_stubs_;
};

// The parameter of a function that reads files.
Signature::Parameter inputs_parameter();

// Takes the table of that name out of the arguments of `function`.
py::object take_table(py::dict& arguments, const char* name, const std::string& function);

}  // namespace rankfold::python
