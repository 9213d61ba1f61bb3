/** The pairs of least loss at a step, and forcing one of them or any other. */
import { setParameter, useList } from "../../address";
import { useAction, useApi } from "../../api/hooks";
import { path, post, type Run, type Schemas } from "../../api/requests";
import { BLUE, RED } from "../../colours";
import { counted, loss, percent, whole } from "../../format";
import { Swatch } from "../../parts/runs";
import { Awaiting, Problem } from "../../parts/states";
import { useStep } from "./StepBar";

export function Candidates({ run }: { run: Run }) {
  const [step] = useStep();
  const found = useApi<Schemas["Step"]>(step === null ? null : path`/runs/${run.name}/steps/${step}`);
  return (
    <section class="panel candidates">
      <header>
        <h2>{found.value ? `Candidates at step ${whole(found.value.step)}` : "Candidates"}</h2>
      </header>
      {step === null ? (
        <p class="quiet">
          Go to a step with the slider, the loss plot or a trajectory. You then see the 20 pairs that lose
          least there, and can force another merge.
        </p>
      ) : found.value ? (
        <Choice run={run} step={found.value} key={found.value.step} />
      ) : (
        <Awaiting for={[found]} />
      )}
    </section>
  );
}

function Choice({ run, step }: { run: Run; step: Schemas["Step"] }) {
  const [chosen, choose] = useList("pair");
  const { act, busy, error } = useAction();
  const nodes = (pair: Schemas["Pair"]) => [pair.left_node, pair.right_node].map(String);
  const pair = chosen.length === 2 ? chosen : nodes(step.merge);
  const most = step.candidates.at(-1)!.loss || 1;

  function preview(event: Event) {
    event.preventDefault();
    if (busy) return; // A disabled button would lose the focus, which returns here after the preview.
    const branch = { step: step.step, merge: pair.map(Number), preview: true };
    act(async () =>
      setParameter("preview", (await post<Run>(path`/runs/${run.name}/branches`, branch)).name),
    );
  }

  return (
    <>
      <p class="quiet">
        {step.manual ? "A forced merge joins" : "It joins"} {nodes(step.merge).join(" and ")}, and leaves{" "}
        {counted(step.clusters, "cluster")} with {percent(step.retained)} of the information.
      </p>
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              <th>Rank</th>
              <th>Nodes (sizes)</th>
              <th colSpan={2}>Loss (nats)</th>
            </tr>
          </thead>
          <tbody>
            {step.candidates.map((one, i) => (
              <tr onClick={() => choose(nodes(one))}>
                <td>
                  <label>
                    <input
                      type="radio"
                      name="pair"
                      aria-label={`Candidate ${i + 1}`}
                      checked={nodes(one).join() === pair.join()}
                      onChange={() => choose(nodes(one))}
                    />
                    {i + 1}
                  </label>
                </td>
                <td>
                  {nodes(one).join(" + ")}{" "}
                  <span class="quiet">
                    ({one.left_size}, {one.right_size})
                  </span>
                </td>
                <td>{loss(one.loss)}</td>
                <td class="bar">
                  <i style={{ width: `${(100 * one.loss) / most}%` }} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <form class="row" onSubmit={preview}>
        {[RED, BLUE].map((colour, side) => (
          <label>
            <Swatch colour={colour} />
            <input
              type="number"
              required
              aria-label={side ? "Second node" : "First node"}
              value={pair[side]}
              onInput={(event) => choose(pair.with(side, event.currentTarget.value))}
            />
          </label>
        ))}
        <button class="primary" aria-busy={busy} title="Force this pair and finish the clustering">
          Preview
        </button>
      </form>
      <Problem error={error} />
    </>
  );
}
