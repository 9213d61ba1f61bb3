/** Where a run came from: its family, all that it takes to repeat it, and its part of the audit log. */
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { counted, duration, moment, percent, settings } from "../../format";
import { AuditTable } from "../../parts/AuditTable";
import { Facts } from "../../parts/facts";
import { Panel } from "../../parts/layout";
import { RunLink } from "../../parts/runs";
import { outcome } from "../../parts/scores";
import { Awaiting } from "../../parts/states";
import { Verify } from "./Verify";

function Descendants({ family, of, current }: { family: Run[]; of: string | null; current: string }) {
  const children = family.filter((run) => run.parent === of);
  if (!children.length) return null;
  return (
    <ul>
      {children.map((run) => (
        <li>
          {run.name === current ? (
            <b>{run.name}</b>
          ) : run.deleted ? (
            <s>{run.name}</s>
          ) : (
            <RunLink name={run.name} />
          )}{" "}
          <span class="quiet">
            {run.within && run.kind === "trial" ? `within ${run.within.path}` : run.kind}
            {run.kind === "apply" && ` to ${run.dataset}`}: {run.summary} ·{" "}
            {run.state === "done" ? outcome(run) : run.state}
          </span>
          <Descendants family={family} of={run.name} current={current} />
        </li>
      ))}
    </ul>
  );
}

export function Provenance({ run }: { run: Run }) {
  const family = useApi<Run[]>(path`/runs/${run.name}/family`);
  const log = useApi<Schemas["AuditEntry"][]>(withQuery("/audit", { subject: run.name }));
  const stages = Object.entries(run.metrics).filter(([name]) => name.startsWith("seconds_"));
  const facts = {
    Dataset: `${run.dataset}, version ${run.dataset_version}`,
    "Content hash": run.content_hash,
    Parameters: settings(run.parameters),
    Seed: String(run.seed),
    Code: run.code_version,
    Asked: `by ${run.actor}, ${moment(run.created_at)}`,
    Time:
      stages.length &&
      `${duration(run.seconds)}: ${stages.map(([name, spent]) => `${name.slice(8).replaceAll("_", " ")} ${duration(spent)}`).join(", ")}`,
    Refinement: run.metrics.moved && `moved ${counted(run.metrics.moved, "trajectory")} from the tree's cut`,
    Projection:
      run.metrics.scale_error && `lengths on the grid are within ${percent(run.metrics.scale_error, 2)}`,
    Verified: run.state === "done" && <Verify run={run} onVerdict={log.reload} />,
  };
  return (
    <div class="provenance">
      <Panel title="Family tree" class="family">
        {family.value ? (
          <Descendants family={family.value} of={null} current={run.name} />
        ) : (
          <Awaiting for={[family]} />
        )}
      </Panel>
      <Panel title="To repeat it">
        <Facts of={facts} />
      </Panel>
      <Panel title="History">
        <AuditTable log={log} />
      </Panel>
    </div>
  );
}
