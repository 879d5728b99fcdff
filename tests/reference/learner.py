"""BOOLLEAR as the paper words it, on Python sets. A literal is a term's number, or its complement for absence."""

from math import log


def g_score(tp, fp, p, n):
    fn, tn = p - tp, n - fp
    cells = [(tp, (tp + fp) * p), (fp, (tp + fp) * n), (tn, (tn + fn) * n), (fn, (tn + fn) * p)]
    return 2 * sum(observed * log(observed / (expected / (p + n))) for observed, expected in cells if observed)


def split(documents, literal):
    return [(terms, label) for terms, label in documents if (max(literal, ~literal) in terms) == (literal >= 0)]


def counts(documents):
    tp = sum(label for _, label in documents)
    return tp, len(documents) - tp


def best_rule(documents, vocabulary, search):
    p, n = counts(documents)

    def smoothed(tp, fp):
        return (tp + p / (p + n) * search.m) / (tp + fp + search.m)

    scored = []
    for term in range(vocabulary):  # step 1
        tp, fp = counts(split(documents, term))
        if g_score(tp, fp, p, n) >= search.g and (tp >= search.support or tp * n < fp * p):
            scored.append((-round(g_score(tp, fp, p, n) * 1024), term, tp * n > fp * p))
    candidates = sorted(scored)[: search.candidates]

    def grow(rule, last, cover, error):
        tp, fp = counts(cover)
        precision = smoothed(tp, fp) - error  # step 2
        error += tp / (tp + fp) - smoothed(tp, fp)
        best, tries = (precision, None), 0
        if g_score(tp, 0, tp, fp) >= search.g and len(rule) < search.longest:  # step 3
            for place in range(last + 1, len(candidates)):  # step 4
                tries += 1
                for literal in (candidates[place][1], ~candidates[place][1]):
                    kept_tp, kept_fp = counts(split(cover, literal))
                    is_gain = g_score(kept_tp, kept_fp, tp, fp) >= search.g and kept_tp * fp > kept_fp * tp
                    if kept_tp >= search.support and is_gain and smoothed(kept_tp, kept_fp) - error > best[0]:
                        best, tries = (smoothed(kept_tp, kept_fp) - error, (literal, place)), 0
                if tries == search.tries_in:
                    break
        if best[1] is None:
            return precision, rule
        literal, place = best[1]
        return grow([*rule, literal], place, split(cover, literal), error)  # step 5

    best, tries = (-1e9, None), 0
    for place, (_, term, speaks_for) in enumerate(candidates):  # step 7
        if speaks_for:
            grown = grow([term], place, split(documents, term), 0.0)
            best, tries = (grown, 0) if grown[0] > best[0] else (best, tries + 1)  # step 6
            if tries == search.tries_out:
                break
    return best[1]


def learn_rule_set(documents, vocabulary, search):
    """Documents are pairs of a set of terms and whether they are positive."""
    positives, _ = counts(documents)
    rules, covered, failures = [], [], 0

    def f1(matched):
        tp, fp = counts(matched)
        return 2 * tp / (tp + fp + positives)

    while counts(documents)[0] and (rule := best_rule(documents, vocabulary, search)):
        matched = documents
        for literal in rule:
            matched = split(matched, literal)
        failures += f1(covered + matched) <= f1(covered)  # step 8
        if failures > search.patience:
            break
        rules.append(rule)  # step 9
        covered += matched
        documents = [document for document in documents if document not in matched]
    return rules
