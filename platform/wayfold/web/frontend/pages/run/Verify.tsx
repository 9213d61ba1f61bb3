/** Whether a run came out the same when it was recomputed, and the button that recomputes it. */
import { useEffect } from "preact/hooks";
import { useApi } from "../../api/hooks";
import { isUnfinished, path, post, type Run, type Schemas } from "../../api/requests";
import { moment } from "../../format";
import { Action } from "../../parts/Action";
import { Problem } from "../../parts/states";

function Verdict({ check }: { check: Schemas["Check"] }) {
  if (check.state === "unchecked") return <span class="quiet">not yet</span>;
  if (isUnfinished(check)) return <span class="quiet">being recomputed: {check.stage ?? check.state}</span>;
  if (check.state === "failed") return <span class="quiet">not finished. {check.error}</span>;
  const left = check.not_compared.join(", ");
  return (
    <>
      <b class={check.matches ? "better" : "worse"}>{check.matches ? "matches" : "does not match"}</b>{" "}
      <span class="quiet">
        {moment(check.time!)}
        {left && `; not compared: ${left}`}
        {!check.matches && !check.same_code && "; another version of Wayfold made it"}
      </span>
      <Problem error={check.differences.join("\n")} />
    </>
  );
}

export function Verify({ run, onVerdict }: { run: Run; onVerdict: () => void }) {
  const url = path`/runs/${run.name}/verification`;
  const found = useApi<Schemas["Verification"]>(url, { pollWhile: isUnfinished });

  const checks = found.value?.checks ?? [];
  const underway = !!found.value && isUnfinished(found.value);
  const verdicts = checks.map(({ time }) => time ?? "").join("");
  useEffect(() => void (verdicts && onVerdict()), [verdicts]);
  return (
    <div data-verdict={found.value?.state}>
      {checks.map((check) => (
        <div>
          {checks.length > 1 && `${check.run}: `}
          <Verdict check={check} />
        </div>
      ))}
      <Action
        title="Compute it again on a worker, and compare"
        disabled={underway}
        does={() => post(url).then(found.reload)}
      >
        Verify
      </Action>
      <Problem error={found.error} />
    </div>
  );
}
