/** Runs side by side, with one camera and matching colours. Two runs also get their differences. */
import { useMemo } from "preact/hooks";
import { useFlag, useList } from "../../address";
import { useApi } from "../../api/hooks";
import { type Run, type Schemas, withQuery } from "../../api/requests";
import { RunMap } from "../../map/RunMap";
import { Checkbox, Select } from "../../parts/controls";
import { Heading, Panel } from "../../parts/layout";
import { RunLink } from "../../parts/runs";
import { Scores } from "../../parts/scores";
import { Awaiting, Empty, Problem } from "../../parts/states";
import { Differences } from "./Differences";

// Browsers give a page only so many WebGL contexts.
const MOST_MAPS = 12;

export function Comparison() {
  const [names, setNames] = useList("runs");
  const [onlyMoved] = useFlag("moved");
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
      <Heading
        title="Comparison"
        about="Maps of one dataset share their camera, and matching clusters their colour."
      >
        {!!moved?.size && <Checkbox name="moved">Colour only those that moved</Checkbox>}
        <Select
          label="Add a run"
          value=""
          onChange={(name) => setNames([...names, name])}
          options={[
            ["", "Add a run…"],
            ...others.map((run) => [run.name, `${run.name}: ${run.dataset}, ${run.summary}`] as const),
          ]}
        />
      </Heading>
      <Problem
        error={!!missing.length && `Left out, as deleted, unfinished or unknown: ${missing.join(", ")}.`}
      />
      <Problem
        error={
          runs.length > MOST_MAPS && `Only the first ${MOST_MAPS} of these ${runs.length} runs are shown.`
        }
      />
      {!runs.length && (
        <Empty class="panel">
          Add runs above, or tick them in the <a href="/runs">ranking</a>.
        </Empty>
      )}
      <div class="side-by-side">
        {runs.slice(0, MOST_MAPS).map((run) => (
          <Panel
            key={run.name}
            label={run.name}
            hint={run.summary}
            title={
              <>
                <RunLink name={run.name} />{" "}
                <span class="quiet">
                  {run.dataset}, version {run.dataset_version} · {run.summary}
                </span>
              </>
            }
            tools={
              <button
                aria-label={`Remove ${run.name}`}
                onClick={() => setNames(names.filter((name) => name !== run.name))}
              >
                ×
              </button>
            }
          >
            <RunMap
              run={run}
              like={leader(run)}
              only={onlyMoved ? moved : undefined}
              cameraName={leader(run) === runs[0] ? "view" : `view-${leader(run).name}`}
            />
            <Scores run={run} against={leader(run)} />
          </Panel>
        ))}
      </div>
      {runs.length === 2 &&
        (differences ? <Differences found={differences} /> : <Awaiting for={[compared]} />)}
    </>
  );
}
