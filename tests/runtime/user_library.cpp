// The part of tests/programs/user_program.cpp that lies in a shared library, so that a test can replace it.
extern "C" int user_factor() { return 2; }
