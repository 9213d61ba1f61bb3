/** One run: its progress while it runs, then the workbench. */
import { useAction, useApi } from "../../api/hooks";
import { METHODS } from "../../api/methods";
import { isUnfinished, path, post, type Run, withQuery } from "../../api/requests";
import { derivation, relation } from "../../format";
import { RunLink, Scores } from "../../parts/runs";
import { Awaiting, Problem, State } from "../../parts/states";
import { Apply } from "./Apply";
import { Provenance } from "./Provenance";
import { Results } from "./Results";
import { Underway } from "./Underway";

const EXPORTS = { csv: "CSV", gpkg: "GeoPackage" };

export function RunPage({ name }: { name: string }) {
  const loaded = useApi<Run>(path`/runs/${name}`, { pollWhile: isUnfinished });
  const { act, busy, error } = useAction();
  const run = loaded.value;
  if (!run) return <Awaiting for={[loaded]} />;
  const { abilities, layers } = METHODS[run.method];
  const [done, clustered] = [run.state === "done", abilities.includes("clusters")];
  const cancel = () => act(() => post(path`/runs/${name}/cancel`).then(loaded.reload));
  const remove = () =>
    act(() => post("/delete", { names: [name] }).then(() => location.assign("/runs?deleted=1")));
  return (
    <>
      <header class="run-heading">
        <div>
          <h1>
            {run.name} <State work={run} />
          </h1>
          <p class="quiet">
            {run.parent ? relation(run) : run.kind} {run.parent && <RunLink name={run.parent} />} on{" "}
            <a href={withQuery("/runs", { dataset: run.dataset })}>{run.dataset}</a> · {derivation(run)}
          </p>
        </div>
        {done && <Scores run={run} />}
        <div class="actions">
          {done && abilities.includes("applies") && run.kind !== "preview" && <Apply run={run} />}
          {done && clustered && run.parent && run.kind !== "apply" && (
            <a class="button" href={`/compare?runs=${run.parent},${run.name}`}>
              Compare with parent
            </a>
          )}
          {done && (clustered || !!layers.length) && (
            <span class="row quiet">
              Export
              {Object.entries(EXPORTS).map(([format, title]) => (
                <a class="button" href={withQuery(path`/api/export/${run.name}`, { format })}>
                  {title}
                </a>
              ))}
            </span>
          )}
          {done && (
            <a class="button" href={path`/api/runs/${run.name}/report`}>
              Report
            </a>
          )}
          {isUnfinished(run) ? (
            <button disabled={busy} onClick={cancel}>
              Cancel
            </button>
          ) : (
            <button disabled={busy} onClick={remove}>
              Delete
            </button>
          )}
        </div>
      </header>
      <Problem error={error ?? run.error} />
      {run.metrics.scale_error > 0.1 && (
        <p class="quiet">
          The data spans so much of the Earth that its edges are stretched. Try one region at a time.
        </p>
      )}
      {isUnfinished(run) && run.estimate && <p class="quiet">{run.estimate}</p>}
      {done && <Results run={run} clustered={clustered} />}
      {isUnfinished(run) && <Underway run={run} />}
      <Provenance run={run} key={run.state} />
    </>
  );
}
