def mean: add / length;
def deviation: mean as $mean | (map(pow(. - $mean; 2)) | add) / ([length - 1, 1] | max) | sqrt;
def variation: 100 * deviation / mean;
def median: sort | (.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2;
def rounded: . * 1000 | round / 1000;

# Each takes an array of runs.
def rows($phase; $metric): [.[].results[] | select(.phase == $phase and .metric == $metric)];
def totals: rows("total"; "cycles");
def figures($phase; $metric): rows($phase; $metric) | map(.value // empty);

# How many of these rows' intervals hold the median of their values.
def covering: (map(.value) | median) as $median | map(select(.low <= $median and $median <= .high)) | length;
def half_width: map(100 * (.high - .low) / 2 / .value) | median;

def verdict($met): if $met then "met   " else "MISSED" end;
def at_most($what; $limit): "\(verdict(. <= $limit)) \($what): \(rounded) (at most \($limit | rounded))";
def at_least($what; $limit): "\(verdict(. >= $limit)) \($what): \(rounded) (at least \($limit))";
def undecided($what): "UNDECIDED, as a figure was disturbed: \($what): \(rounded)";
def shown($what): "       \($what): \(rounded)";
