"""Random rules, taxonomies and texts over a few words, so that rules often fire."""

WORDS = ["rate", "rates", "Rating", "cut", "cuts", "bank", "banker", "oil", "a", "of", "café", "北", "京", "x1"]
PATTERNS = ["rat*", "*ing", "c?t", "*an*", "b*r", "?", "*", "caf?", "cut*"]
SEPARATORS = [" ", " ", " ", ", ", "-", "\n", "—", "_", ". "]
SPELLINGS = {"and": ["^", "&", "∧", "and", "AND"], "or": ["|", "∨", "or", "Or"], "not": ["¬", "~", "!", "not ", "NOT "]}


def term(rng):
    length = rng.choice([1, 1, 1, 2, 2, 3, 4])
    return " ".join(rng.choice(PATTERNS if rng.random() < 0.15 else WORDS) for _ in range(length))


def rule(rng, depth=3):
    if depth == 0 or rng.random() < 0.3:
        return term(rng)
    operator = rng.choice(["and", "and", "or", "or", "not"])
    return (operator, *(rule(rng, depth - 1) for _ in range(1 if operator == "not" else rng.randint(2, 3))))


def written(rule, rng, within="or"):
    """In any of the language's spellings, with brackets only where precedence needs them, or by chance."""
    if isinstance(rule, str):
        return f'"{rule}"' if rng.random() < 0.5 else rule
    operator, *operands = rule
    parts = [written(operand, rng, operator) for operand in operands]
    spelling = rng.choice(SPELLINGS[operator])
    if operator == "not":
        return spelling + parts[0]
    if within == "not" or (within, operator) == ("and", "or") or rng.random() < 0.3:
        return "(" + rng.choice([f" {spelling} ", f" {spelling}\n", f" # why\n{spelling} "]).join(parts) + ")"
    return f" {spelling} ".join(parts)


def text(rng, longest=12):
    return "".join(rng.choice(WORDS) + rng.choice(SEPARATORS) for _ in range(rng.randint(0, longest)))


def dag(rng, size):
    """Each category's parents, and the taxonomy's file."""
    names = [f"c{i}" for i in range(size)]
    rng.shuffle(names)
    parents = {name: rng.sample(names[:i], min(i, rng.choice([0, 1, 1, 2]))) for i, name in enumerate(names)}
    rows = (f"{name}\t{parent}\t\n" for name, each in parents.items() for parent in each or [""])
    return parents, "id\tparent\tname\n" + "".join(rows)


def rule_file(rules, rng):
    def line(rule, sure):
        text = written(rule, rng)
        return f"never {text}" if sure == "never" else f"{text} @{sure}" if sure else text

    return "".join(f"category {category}\n  {line(rule, sure)}\n" for category, rule, sure in rules)
