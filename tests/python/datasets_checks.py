"""Run by test_python_datasets.py on several ranks. Each check compares datasets with plain Python, and returns what it saw."""

import collections
import dataclasses
import datetime
import enum
import fractions
import functools
import math
import operator
import random

import rankfold as rf

Point = collections.namedtuple("Point", "x y")


class Colour(enum.IntEnum):
    RED = 1


@dataclasses.dataclass
class Tagged:
    tags: set
    names: tuple


def spread(records):
    return rf.range(len(records)).map(records.__getitem__)


def same(found, expected):
    """Equal, and of the same types."""
    assert repr(found) == repr(expected), f"{found!r:.600} is not {expected!r:.600}"
    return found


def order_of(value):
    """Python's order, and the documented one between types."""
    if value is None:
        return (0,)
    if isinstance(value, (int, float)):
        return (2,) if value != value else (1, value)
    if isinstance(value, (tuple, list)):
        return (5 if isinstance(value, tuple) else 6, [order_of(item) for item in value])
    return (3 if isinstance(value, str) else 4, value)


def random_key(rng, depth=0):
    kind = rng.randrange(9 if depth < 2 else 7)
    if kind == 0:
        return rng.choice([None, True, False, 0, 1, 0.0, -0.0, 1.0, math.inf, -math.inf, math.nan, 5e-324, Colour.RED])
    if kind <= 2:
        number = rng.choice([1, -1]) * 2 ** rng.choice([0, 6, 7, 52, 53, 61, 62, 63, 64, 72, 1000]) + rng.randint(-2, 2)
        return float(number) if kind == 2 else number
    if kind == 3:
        return rng.choice([rng.uniform(-3, 3), rng.randint(-6, 6) / 2, -(2**2100), 2**2100])
    if kind <= 5:
        return "".join(rng.choices("\0\1a\xff\ud800\udc00\uffff\U00010000", k=rng.choice([0, 1, 1, 2, 20])))
    if kind == 6:
        return bytes(rng.choices([0, 1, 97, 255], k=rng.randrange(3)))
    if kind == 7:
        return Point(random_key(rng, depth + 1), random_key(rng, depth + 1))
    return tuple(random_key(rng, depth + 1) for _ in range(rng.choice([0, 1, 1, 2, 9])))


def groups_of(pairs):
    """Each first key with its values, in key order."""
    groups = []
    for key, value in sorted(pairs, key=lambda pair: order_of(pair[0])):
        if not groups or order_of(groups[-1][0]) != order_of(key):
            groups.append((key, []))
        groups[-1][1].append(value)
    return groups


def check_keys():
    rng = random.Random(1)
    keys = [random_key(rng) for _ in range(3000)]
    pairs = [(key, index) for index, key in enumerate(keys)]
    same(spread(keys).collect(), keys)
    same(spread(keys).sort_by().collect(), sorted(keys, key=order_of))
    backwards = sorted(pairs, key=lambda pair: order_of(pair[0]), reverse=True)
    same(spread(pairs).sort_by_key(reverse=True).collect(), backwards)
    same(spread(pairs).top(500, lambda pair: (rf.Descending(pair[0]), pair[1])).collect(), backwards[:500])
    wrapped = [(rf.Descending((key, rf.Descending(True))), 2.0) for key in keys[:200]]
    same(spread(wrapped).collect(), wrapped)
    groups = groups_of(pairs)
    same(spread(pairs).group_by_key().collect(), groups)
    sums = spread(pairs).reduce_by_key(operator.add).sort_by_key().collect()
    same([(order_of(key) == order_of(first), total) for (key, total), (first, _) in zip(sums, groups)], [(True, sum(v)) for _, v in groups])
    assert {repr(key) for key, _ in sums} <= set(map(repr, keys))
    return sums, same(spread(keys).distinct().sort_by().collect(), [key for key, _ in sums])


def check_other_values():
    values = [[1, [2.0, None]], {"b": 1, "a": {2}}, datetime.date(2004, 5, 29), fractions.Fraction(1, 3), Point([], {}), 1j, "x" * 70000]
    loop = []
    loop += [loop, loop]
    same(spread([*values, loop]).cache().collect(), [*values, loop])
    words = ["".join(random.Random(i).choices("abc", k=4)) for i in range(400)]
    bags = spread(words).map(lambda w: (w[:3], Tagged({w, w[::-1]}, (w[:3], w[:3]))))
    merged = bags.reduce_by_key(lambda a, b: Tagged(a.tags | b.tags, (a.names[0], b.names[1]))).map(lambda pair: pair[1])
    return [sorted(bag.tags) for bag in merged.collect()], [sorted(s) for s in merged.map(lambda bag: bag.tags).collect()]


def check_reductions():
    rng = random.Random(2)
    terms = [
        lambda: rng.randint(-(2**63), 2**63),
        lambda: rng.uniform(-1, 1) * 10.0 ** rng.randint(-300, 300),
        lambda: rng.choice([2**70 + 1, -(2**70), 0.1, True, 3]),
        lambda: rng.choice([True, False]),
        lambda: -0.0,
        lambda: fractions.Fraction(1, rng.randint(1, 9)),
        lambda: -rng.random(),
    ]
    pairs = [(key, terms[key % 7]()) for key in [rng.randrange(700) for _ in range(4000)]]

    def exact(values):
        if len(values) == 1 or not any(isinstance(value, float) for value in values) or not any(values):
            return functools.reduce(operator.add, values)
        return float(sum(map(fractions.Fraction, values)))

    data, groups = spread(pairs).cache(), groups_of(pairs)
    same(data.reduce_by_key(operator.add).collect(), [(key, exact(values)) for key, values in groups])
    for extreme in min, max:
        same(data.reduce_by_key(extreme).collect(), [(key, extreme(values)) for key, values in groups])
    same([rf.range(0).sum(), rf.range(10).sum(lambda _: 0.1), rf.range(5, -9, -3).sum(), spread([1.0, math.inf]).sum()], [0, 1.0, -5, math.inf])
    for pieces, joined in (["b", "a", "c"], "abc"), ([[2], [1, 5]], [1, 5, 2]), ([(2,), (1,)], (1, 2)):
        same(spread(pieces).map(lambda piece: (0, piece)).reduce_by_key(operator.add).collect(), [(0, joined)])
    shared = [1]
    counts = [(key, len(values)) for key, values in groups]
    same(data.map(lambda pair: (pair[0], shared)).reduce_by_key(operator.iadd).map(lambda p: (p[0], len(p[1]))).collect(), counts)
    same(data.aggregate_by_key([], list.append, list.extend).map(lambda p: (p[0], len(p[1]))).collect(), counts)
    same(data.aggregate_by_key(0, lambda n, _: n + 1, operator.add).collect(), counts)
    same(shared, [1])
    ties = spread([(0, value) for value in [1, 1.0, True, math.nan] * 9] + [(1, 0.0), (1, -0.0)])
    return ties.reduce_by_key(min).collect(), ties.reduce_by_key(max).collect()


def joined(kind, left, right):
    rights = dict(groups_of(right))
    if kind in ("semi_join", "anti_join"):
        return [pair for pair in left if (pair[0] in rights) == (kind == "semi_join")]
    rows = [(key, a, b) for key, a in left for b in rights.get(key, [] if kind == "join" else [None])]
    lefts = dict(left)
    return rows + [(key, None, b) for key, b in right if kind == "outer_join" and key not in lefts]


def random_step(rng, data, pairs, is_ordered):
    """The same step on a dataset of pairs of ints and on a list, and whether the result has an order."""
    n, by_key = rng.randint(2, 900), operator.itemgetter(0)
    kind = rng.randrange(13)
    if kind == 0:
        f = lambda p: [((p[1] + i) % n, p[0] - i) for i in range(p[1] % 3)]  # noqa: E731
        return data.flat_map(f), [q for p in pairs for q in f(p)], is_ordered
    if kind == 1:
        return data.map_partition(lambda ps: (p for p in ps if p[1] % 5)), [p for p in pairs if p[1] % 5], is_ordered
    if kind == 2:
        return data.reduce_by_key(lambda a, b: a ^ b), [(k, functools.reduce(operator.xor, v)) for k, v in groups_of(pairs)], False
    if kind == 3:
        return data.distinct(), list(set(pairs)), False
    if kind == 4:
        other = [(i * 2, i) for i in range(n)]
        return data.concat(spread(other)).filter(lambda p: p[0] % 7), [p for p in pairs + other if p[0] % 7], is_ordered
    pairs = pairs if is_ordered else sorted(pairs)
    if kind == 5:
        f = lambda g: (g[0], len(g[1]) + hash(tuple(g[1])) % 1000)  # noqa: E731
        return data.group_by_key().map(f), [f(g) for g in groups_of(pairs)], True
    if kind == 6:
        return data.sort_by(lambda p: p[1] % n, reverse=True), sorted(pairs, key=lambda p: p[1] % n, reverse=True), True
    if kind == 7:
        return data.first(5 * n), pairs[: 5 * n], True
    if kind == 8:
        return data.map(lambda p: (p[0], p)).values_by_key(5 * n), sorted(pairs, key=by_key)[: 5 * n], True
    if kind == 9:
        triples = [(p[0], p[1] % 4, p[1]) for p in pairs]
        best = [t for _, ts in groups_of([(t[0], t) for t in triples]) for t in sorted(ts, key=lambda t: t[1])[:2]]
        return data.map(lambda p: (p[0], p[1] % 4, p[1])).top_of_each_group(2).map(lambda t: t[::2]), [t[::2] for t in best], True
    if kind == 10:
        return data.cache(), pairs, is_ordered
    name, ordered = rng.choice(["join", "left_join", "outer_join", "semi_join", "anti_join"]), kind == 11
    right = [(rng.randrange(3000), i) for i in range(rng.choice([n, 5000]))]
    f = lambda row: (row[0], sum(-1 if value is None else value for value in row[1:]))  # noqa: E731
    return getattr(data, name)(spread(right), by_key=ordered).map(f), [f(row) for row in sorted(joined(name, pairs, right), key=by_key)], ordered


def check_pipelines():
    for seed in range(12):
        rng = random.Random(seed)
        pairs = [(rng.randrange(2000), rng.randrange(10**6)) for _ in range(4000)]
        data, is_ordered = spread(pairs), True
        for _ in range(4):
            data, pairs, is_ordered = random_step(rng, data, pairs, is_ordered)
        same(data.collect(), pairs if is_ordered else sorted(pairs))


def check_large_group():
    """Under the tests' budget, it spills both in the sort and when len() reads ahead."""
    group = rf.range(30000).map(lambda i: (0, f"{i:0200}")).group_by_key()
    same(group.map(lambda g: (len(g[1]), sum(int(value) == i for i, value in enumerate(g[1])))).collect(), [(30000, 30000)])


def check_all():
    return repr([check() for name, check in globals().items() if name.startswith("check_") and check is not check_all])
