/** Runs side by side, with one camera and matching colours. Two runs also get their differences. */
import { useMemo } from "preact/hooks";
import { useList, useParameter } from "../address";
import { useApi } from "../api/hooks";
import { type Run, type Schemas, withQuery } from "../api/requests";
import { derivation } from "../format";
import { RunMap } from "../map/RunMap";
import { RunLink, Scores } from "../parts/runs";
import { Awaiting, Problem } from "../parts/states";
import { Differences } from "./Differences";

// Browsers give a page only so many WebGL contexts.
const MOST_MAPS = 12;

export function Comparison() {
  const [names, setNames] = useList("runs");
  const [onlyMoved, setOnlyMoved] = useParameter("moved");
  const loaded = useApi<Run[]>("/runs");
  const done = loaded.value?.filter(({ state }) => state === "done") ?? [];
  const runs = [...new Set(names)].flatMap((name) => done.filter((run) => run.name === name));
  const missing = names.filter((name) => !runs.some((run) => run.name === name));
  const compared = useApi<Schemas["Comparison"]>(
    runs.length === 2 ? withQuery("/comparison", { first: runs[0].name, second: runs[1].name }) : null,
  );
  const differences = compared.fresh ? compared.value : undefined;
  const moved = useMemo(
    () => differences && new Set(differences.moved.map(({ trajectory }) => trajectory)),
    [differences],
  );
  if (!loaded.value) return <Awaiting for={[loaded]} />;

  const others = done.filter((run) => !runs.includes(run)).reverse();
  const leader = (run: Run) => runs.find(({ dataset }) => dataset === run.dataset)!;
  return (
    <>
      <header class="page-heading">
        <h1>Comparison</h1>
        <select
          aria-label="Add a run"
          value=""
          onChange={(event) => setNames([...names, event.currentTarget.value])}
        >
          <option value="">Add a run…</option>
          {others.map((run) => (
            <option
              value={run.name}
              key={run.name}
            >{`${run.name}: ${run.dataset}, ${derivation(run)}`}</option>
          ))}
        </select>
        {!!moved?.size && (
          <label>
            <input
              type="checkbox"
              checked={!!onlyMoved}
              onChange={() => setOnlyMoved(onlyMoved ? null : 1)}
            />{" "}
            Colour only those that moved
          </label>
        )}
      </header>
      <Problem
        error={missing.length ? `Left out, as deleted, unfinished or unknown: ${missing.join(", ")}.` : null}
      />
      <Problem
        error={
          runs.length > MOST_MAPS
            ? `Only the first ${MOST_MAPS} of these ${runs.length} runs are shown.`
            : null
        }
      />
      {!runs.length && (
        <p class="panel awaiting">
          <span>
            Add runs above, or tick them in the <a href="/runs">ranking</a>.
          </span>
        </p>
      )}
      <div class="side-by-side">
        {runs.slice(0, MOST_MAPS).map((run) => (
          <section class="panel" key={run.name} aria-label={run.name}>
            <header>
              <h2>
                <RunLink name={run.name} />{" "}
                <span class="quiet">
                  {run.dataset}, version {run.dataset_version} · {derivation(run)}
                </span>
              </h2>
              <button
                aria-label={`Remove ${run.name}`}
                onClick={() => setNames(names.filter((name) => name !== run.name))}
              >
                ×
              </button>
            </header>
            <RunMap
              run={run}
              like={leader(run)}
              only={onlyMoved ? moved : undefined}
              cameraName={leader(run) === runs[0] ? "view" : `view-${leader(run).name}`}
            />
            <Scores run={run} against={leader(run)} />
          </section>
        ))}
      </div>
      {runs.length === 2 &&
        (differences ? <Differences found={differences} /> : <Awaiting for={[compared]} />)}
    </>
  );
}
