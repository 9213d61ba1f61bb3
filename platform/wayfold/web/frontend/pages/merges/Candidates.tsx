/** The pairs of least loss at a step, and forcing one of them or any other. */
import { setParameter, useList } from "../../address";
import { useApi } from "../../api/hooks";
import { path, post, type Run, type Schemas } from "../../api/requests";
import { may } from "../../api/roles";
import { BLUE, RED } from "../../colours";
import { counted, percent, whole } from "../../format";
import { Action } from "../../parts/Action";
import { Bar, Key } from "../../parts/facts";
import { Panel } from "../../parts/layout";
import { Awaiting } from "../../parts/states";
import { Table } from "../../parts/Table";
import { useStep } from "./StepBar";

const nodesOf = (pair: Schemas["Pair"]) => [pair.left_node, pair.right_node].map(String);
const loss = (nats: number) =>
  nats === 0 ? "0" : nats < 0.001 ? nats.toExponential(2) : nats.toPrecision(3);

export function Candidates({ run }: { run: Run }) {
  const [step] = useStep();
  const found = useApi<Schemas["Step"]>(step === null ? null : path`/runs/${run.name}/steps/${step}`);
  return (
    <Panel
      title={found.value ? `Candidates at step ${whole(found.value.step)}` : "Candidates"}
      class={step === null ? "" : "fills"}
    >
      {step === null ? (
        <p class="quiet">
          Go to a step with the slider, the loss plot or a trajectory. You then see the 20 pairs that lose
          least there{may("analyst") && ", and can force another merge"}.
        </p>
      ) : found.value ? (
        <Pairs run={run} step={found.value} key={found.value.step} />
      ) : (
        <Awaiting for={[found]} />
      )}
    </Panel>
  );
}

function Pairs({ run, step }: { run: Run; step: Schemas["Step"] }) {
  const [chosen, choose] = useList("pair");
  const pair = chosen.length === 2 ? chosen : nodesOf(step.merge);
  const most = step.candidates.at(-1)!.loss || 1;
  async function preview() {
    const branch = { step: step.step, merge: pair.map(Number), preview: true };
    setParameter("preview", (await post<Run>(path`/runs/${run.name}/branches`, branch)).name);
  }

  return (
    <>
      <p class="quiet">
        {step.manual ? "A forced merge joins" : "It joins"} {nodesOf(step.merge).join(" and ")}, and leaves{" "}
        {counted(step.clusters, "cluster")} with {percent(step.retained)} of the information.
      </p>
      <Table
        class="dense"
        rows={step.candidates}
        keyOf={(one) => nodesOf(one).join()}
        chosen={pair.join()}
        onChoose={(nodes) => choose(nodes?.split(",") ?? [])}
        columns={[
          {
            title: "Rank",
            cell: (one, i) => (
              <label>
                <input
                  type="radio"
                  name="pair"
                  aria-label={`Candidate ${i + 1}`}
                  checked={nodesOf(one).join() === pair.join()}
                  onChange={() => choose(nodesOf(one))}
                />
                {i + 1}
              </label>
            ),
          },
          {
            title: "Nodes (sizes)",
            cell: (one) => [
              nodesOf(one).join(" + "),
              <span class="quiet">
                {" "}
                ({one.left_size}, {one.right_size})
              </span>,
            ],
          },
          { title: "Loss (nats)", number: (one) => [loss(one.loss), <Bar share={one.loss / most} />] },
        ]}
      />
      <form class="row" onSubmit={(event) => event.preventDefault()}>
        {[RED, BLUE].map((colour, side) => (
          <label>
            <Key colour={colour} />
            <input
              type="number"
              aria-label={side ? "Second node" : "First node"}
              value={pair[side]}
              onInput={(event) => choose(pair.with(side, event.currentTarget.value))}
            />
          </label>
        ))}
        <Action
          class="primary actions"
          title="Force this pair and finish the clustering"
          disabled={pair.includes("")}
          does={preview}
        >
          Preview
        </Action>
      </form>
    </>
  );
}
