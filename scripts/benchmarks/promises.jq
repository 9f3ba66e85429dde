# A line for each row of a run that breaks a promise of docs/results.md.
def has_value: .value != null;
def is_time: .metric | test("(^|_)(ns|cycles)$");

def faults:
  if .status | IN("ok", "disturbed") then
    (select(has_value | not) | "it has no value"),
    (select(has_value and .value < 0) | "its value is negative"),
    (select(.low != null and (.low > .value or .value > .high)) | "its value is outside its interval"),
    (select(.status == "ok" and is_time and (.low // .value) <= 0) | "its interval reaches 0"),
    (select((.metric | endswith("_share")) and .value > 1) | "it is a share above 1")
  elif .status | IN("unresolved", "unavailable", "emulated") then select(has_value) | "it has a value"
  else "its status is unknown" end,
  (select(.status != "ok" and (.reason // "") == "") | "it has no reason");

def total($metric): map(select(.phase == "total" and .metric == $metric))[0];

def measurement_faults:
  (select(total("ns") | . == null or .status == "unavailable") | "it has no total: \(total("ns").reason)"),
  (("moved_share", "cpu_ns", "transfer_ns") as $metric
    | select(.[0].procs > 1 and total($metric) == null) | "it has no \($metric)"),
  (select([total("p50_ns", "p99_ns", "p999_ns").value | values] | . != sort) | "its percentiles do not rise");

def named: "\(.scenario) on \(.runtime), \(.goroutines) goroutines, \(.procs) Ps";

def broken_promises:
  .results
  | (.[] | "\(named): \(.phase) \(.metric) is \(.status), but \(faults)"),
    (group_by(named)[] | "\(.[0] | named): \(measurement_faults)");
