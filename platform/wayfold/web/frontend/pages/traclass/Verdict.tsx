/** A picked or typed trajectory: its class, and what decided it. */
import { leaveFor, useParameter } from "../../address";
import type { Loaded } from "../../api/hooks";
import { path, post, type Run, type Schemas, withQuery } from "../../api/requests";
import { score } from "../../format";
import { Action } from "../../parts/Action";
import { Bar } from "../../parts/facts";
import { Picked } from "../../parts/Picked";
import { Table } from "../../parts/Table";

const MOST_LISTED = 60;

interface Props {
  run: Run;
  loaded: Loaded<Schemas["Prediction"][]>;
  /** The trajectories of the chosen cell. */
  listed: string[];
}

function Explanation({ label, actual, margin, matched, held_out, reasons }: Schemas["Prediction"]) {
  return (
    <>
      <p class="facts">
        Classed as <b>{label}</b>
        {actual !== null && `, and labelled ${actual}`}. Its margin is {score(margin)}.
        {!matched && " It meets no region or route."}
      </p>
      {!!held_out.length && <p class="quiet">When held out, it was classed as {held_out.join(", ")}.</p>}
      <Table
        class="reasons dense"
        rows={reasons}
        columns={[
          {
            class: "wraps",
            cell: (one) => [one.reason, one.note && <span class="quiet">, {one.note}</span>],
          },
          {
            number: ({ contribution }) => [
              <span title="Its part in the margin">+{score(contribution)}</span>,
              <Bar share={contribution / reasons[0].contribution} />,
            ],
          },
        ]}
      />
    </>
  );
}

export function Verdict({ run, loaded, listed }: Props) {
  const [picked, pick] = useParameter("trajectory");
  async function explain() {
    const applied = await post<Run>(path`/runs/${run.name}/applications`, { dataset: run.dataset });
    leaveFor(withQuery(path`/runs/${applied.name}`, { trajectory: picked }));
  }
  const show = ([prediction]: Schemas["Prediction"][]) => [
    <Explanation {...prediction} />,
    run.kind !== "apply" && (
      <Action title="Apply this run to its own dataset, as a new run" does={explain}>
        Give the reasons
      </Action>
    ),
  ];
  return (
    <Picked loaded={loaded} show={show}>
      {!!listed.length && (
        <div class="chips" role="group" aria-label="The trajectories of the chosen cell">
          {listed.slice(0, MOST_LISTED).map((name) => (
            <button aria-pressed={name === picked} onClick={() => pick(name === picked ? null : name)}>
              {name}
            </button>
          ))}
          {listed.length > MOST_LISTED && "…"}
        </div>
      )}
    </Picked>
  );
}
