/** The latest runs on a dataset, with their progress. */
import type { Loaded } from "../../api/hooks";
import { isUnfinished, path, type Run, withQuery } from "../../api/requests";
import { may } from "../../api/roles";
import { Panel } from "../../parts/layout";
import { Cancel, RunLink } from "../../parts/runs";
import { outcome } from "../../parts/scores";
import { Message, State } from "../../parts/states";
import { Table } from "../../parts/Table";

const [LISTED, COMPARED] = [50, 4];

export function Trials({ dataset, runs }: { dataset: string; runs: Loaded<Run[]> }) {
  const latest = runs.fresh ? runs.value?.slice(-LISTED).reverse() : undefined;
  const done =
    latest
      ?.filter(({ state }) => state === "done")
      .slice(0, COMPARED)
      .reverse() ?? [];
  const tools = (
    <>
      <a class="button" href={withQuery("/runs", { dataset })}>
        Rank all
      </a>
      {done.length > 1 && (
        <a class="button" href={`/compare?runs=${done.map(({ name }) => name)}`}>
          Compare the latest
        </a>
      )}
    </>
  );
  return (
    <Panel title={`Runs on ${dataset}`} class="trials under" tools={tools}>
      <Table
        from={runs}
        rows={latest}
        empty={may("analyst") ? "None yet. Step 3 starts one." : "None yet."}
        keyOf={(run) => run.name}
        columns={[
          { title: "Run", cell: (run) => <RunLink name={run.name} /> },
          {
            title: "Parameters",
            class: "spare",
            cell: (run) => (run.parent ? `${run.relation}: ` : "") + run.summary,
          },
          { title: "State", cell: (run) => <State work={run} /> },
          {
            title: "Result",
            cell: (run) =>
              isUnfinished(run) ? (
                <Cancel of={path`/runs/${run.name}`} name={run.name} onDone={runs.reload} />
              ) : run.error ? (
                <p class="wraps failure">
                  <Message text={run.error} />
                </p>
              ) : (
                outcome(run)
              ),
          },
        ]}
      />
    </Panel>
  );
}
