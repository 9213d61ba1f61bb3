/** The latest runs on a dataset, with their progress. */
import { type Loaded, useAction } from "../../api/hooks";
import { isUnfinished, path, post, type Run, withQuery } from "../../api/requests";
import { derivation, kindOf, outcome } from "../../format";
import { RunLink } from "../../parts/runs";
import { Awaiting, Problem, State } from "../../parts/states";

const [LISTED, COMPARED] = [50, 4];

export function Trials({ dataset, runs }: { dataset: string; runs: Loaded<Run[]> }) {
  const { act, error } = useAction();
  const latest = runs.fresh ? runs.value?.slice(-LISTED).reverse() : undefined;
  const done =
    latest
      ?.filter(({ state }) => state === "done")
      .slice(0, COMPARED)
      .reverse() ?? [];
  const cancel = (name: string) => act(() => post(path`/runs/${name}/cancel`).then(runs.reload));
  return (
    <section class="panel trials">
      <header>
        <h2>Runs on {dataset}</h2>
        <a class="button" href={withQuery("/runs", { dataset })}>
          Rank all
        </a>
        {done.length > 1 && (
          <a class="button" href={`/compare?runs=${done.map(({ name }) => name)}`}>
            Compare the latest
          </a>
        )}
      </header>
      <Problem error={error} />
      {!latest ? (
        <Awaiting for={[runs]} />
      ) : (
        <>
          <p class="quiet">
            {latest.length
              ? "Open a run to see its clusters and go back through its merges."
              : "None yet. Step 3 starts one."}
          </p>
          <div class="scrolls">
            <table>
              <tbody>
                {latest.map((run) => (
                  <tr key={run.name}>
                    <td>
                      <RunLink name={run.name} />
                    </td>
                    <td class="wraps">
                      {run.parent && `${kindOf(run)}: `}
                      {derivation(run)}
                    </td>
                    <td>
                      <State work={run} />
                    </td>
                    <td class="wraps">
                      {run.error}
                      {outcome(run)}
                      {isUnfinished(run) && (
                        <button aria-label={`Cancel ${run.name}`} onClick={() => cancel(run.name)}>
                          Cancel
                        </button>
                      )}
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        </>
      )}
    </section>
  );
}
