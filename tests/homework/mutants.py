"""Every small wrong version of a solution that one change to its syntax tree can make."""

import ast
import copy

ARITHMETIC = [ast.Add, ast.Sub, ast.Mult, ast.Div]
OPERATORS = {
    **dict.fromkeys([*ARITHMETIC, ast.Pow, ast.MatMult], ARITHMETIC),
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
# < and <= count as one: no task says that two real numbers are exactly equal.
COMPARISONS = {
    **dict.fromkeys([ast.Lt, ast.LtE], [ast.Gt, ast.Eq, ast.NotEq]),
    **dict.fromkeys([ast.Gt, ast.GtE], [ast.Lt, ast.Eq, ast.NotEq]),
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
}
CONFUSED = [
    {"min", "max", "mean", "sum"},
    {"minimum", "maximum"},
    {"any", "all"},
    {"sin", "cos"},
    {"exp", "log"},
    {"ones", "zeros"},
    {"hstack", "vstack"},
    {"real", "imag"},
    {"repeat", "tile"},
    {"C", "tau", "epsilon"},
]


def mutants(source, vectors):
    """Yields (changed line, code). `vectors` names arrays whose entries may be taken for equal."""
    tree, lines = ast.parse(source), source.splitlines()
    marks = [n for n, line in enumerate(lines, 1) if line.endswith(" SOLUTION")]
    regions = list(zip(marks[::2], marks[1::2])) or [(1, len(lines) + 1)]
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    seen = set()
    for function in functions:
        names = _variables(function)
        for statement, holder, key in _places(function, function):
            node, before = holder[key], _headline(statement)
            if not any(first < node.lineno < last for first, last in regions):
                continue
            for new in _changes(node, names, vectors):
                holder[key] = new
                after = _headline(new if node is statement else statement)
                if after != before and (statement, after) not in seen:
                    seen.add((statement, after))
                    code = compile(ast.fix_missing_locations(tree), "mutant", "exec")
                    yield f"without {before}" if after == "pass" else after, code
                holder[key] = node


def _headline(statement):
    return ast.unparse(statement).splitlines()[0]


def _variables(function):
    names = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return sorted(names)


def _places(parent, statement):
    """Yields (statement, holder, key) for each piece of code, which is holder[key]."""
    for field, value in ast.iter_fields(parent):
        holder = value if isinstance(value, list) else vars(parent)
        for key in range(len(value)) if isinstance(value, list) else [field]:
            if isinstance(node := holder[key], ast.AST):
                within = node if isinstance(node, ast.stmt) else statement
                if isinstance(node, ast.expr | ast.stmt):
                    yield within, holder, key
                yield from _places(node, within)


def _with(node, **fields):
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def _code(template, node):
    return ast.parse(template.format(f"({ast.unparse(node)})"), mode="eval").body


def _confused_with(name):
    return sorted(next((group - {name} for group in CONFUSED if name in group), []))


def _changes(node, names, vectors):
    match node:
        case ast.BinOp(left, op, right):
            yield from (_with(node, op=other()) for other in OPERATORS.get(type(op), []))
            yield from (left, right)
            if isinstance(op, ast.Sub | ast.Div):
                yield _with(node, left=right, right=left)
        case ast.AugAssign(target, op, value):
            yield from (_with(node, op=other()) for other in OPERATORS[type(op)])
            yield ast.copy_location(ast.Assign([target], value), node)
        case ast.BoolOp(op, values):
            yield _with(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            yield from values
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Compare(ops=ops):
            for n, op in enumerate(ops):
                for other in COMPARISONS[type(op)]:
                    yield _with(node, ops=[*ops[:n], other(), *ops[n + 1 :]])
        case ast.If():
            yield from (_with(node, test=ast.Constant(always)) for always in (True, False))
        case ast.Constant(int() | float() as value):
            others = [0, value * 1000, value / 1000] if 0 < value < 1e-3 else [value - 1, value + 1]
            yield from (_code("{}", ast.Constant(other)) for other in others)
        case ast.Name(name, ast.Load()):
            others = names if name in names else _confused_with(name)
            yield from (_with(node, id=other) for other in others)
            if name in vectors:
                yield _code("np.full_like({0}, {0}[0])", node)
        case ast.Attribute(value, name, ast.Load()):
            yield from (_with(node, attr=other) for other in _confused_with(name))
            yield value  # a dropped .T or .real
        case ast.Call(function, arguments):
            yield from (a for a in arguments if not isinstance(a, ast.Starred))
            if isinstance(function, ast.Attribute):
                yield function.value  # a dropped .conj() or .copy()
            if getattr(function, "id", "") in ("min", "max") and len(arguments) > 2:
                for n in range(len(arguments)):
                    yield _with(node, args=arguments[:n] + arguments[n + 1 :])
        case ast.Tuple([first, second], ast.Load()) | ast.List([first, second], ast.Load()):
            yield _with(node, elts=[second, first])
    if isinstance(node, ast.stmt):
        yield ast.Pass()
    elif isinstance(node, ast.BinOp | ast.Call) or isinstance(getattr(node, "ctx", None), ast.Load):
        yield from (ast.Constant(0), ast.Constant(1))
