/** Where a run came from: its family, all that it takes to repeat it, and its part of the audit log. */
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { counted, derivation, moment, outcome, percent, seconds, settings } from "../../format";
import { AuditTable } from "../../parts/AuditTable";
import { RunLink } from "../../parts/runs";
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
            {run.kind === "apply" && ` to ${run.dataset}`}: {derivation(run)} ·{" "}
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
      `${seconds(run.seconds)}: ${stages.map(([name, spent]) => `${name.slice(8).replaceAll("_", " ")} ${seconds(spent)}`).join(", ")}`,
    Refinement:
      run.metrics.moved &&
      `moved ${counted(run.metrics.moved, "trajectory", "trajectories")} from the tree's cut`,
    Projection:
      run.metrics.scale_error && `lengths on the grid are within ${percent(run.metrics.scale_error, 2)}`,
  };
  return (
    <div class="provenance">
      <section class="panel family">
        <h2>Family tree</h2>
        {family.value ? (
          <Descendants family={family.value} of={null} current={run.name} />
        ) : (
          <Awaiting for={[family]} />
        )}
      </section>
      <section class="panel">
        <h2>Provenance</h2>
        <dl class="fields">
          {Object.entries(facts).map(
            ([name, fact]) =>
              !!fact && (
                <>
                  <dt>{name}</dt>
                  <dd>{fact}</dd>
                </>
              ),
          )}
          {run.state === "done" && <Verify run={run} onVerdict={log.reload} />}
        </dl>
      </section>
      <section class="panel wide">
        <h2>History</h2>
        {log.value ? <AuditTable entries={log.value} /> : <Awaiting for={[log]} />}
      </section>
    </div>
  );
}
