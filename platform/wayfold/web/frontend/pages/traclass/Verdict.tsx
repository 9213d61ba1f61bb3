/** A picked or typed trajectory: its class, and what decided it. */
import { useEffect, useRef } from "preact/hooks";
import { useParameter } from "../../address";
import type { Loaded } from "../../api/hooks";
import type { Schemas } from "../../api/requests";
import { percent, score } from "../../format";
import { Awaiting } from "../../parts/states";

const MOST_LISTED = 60;

interface Props {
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
      {!!held_out.length && (
        <p class="quiet">
          When held out, it was classed as {held_out.join(", ")}. Apply this run to a dataset for reasons.
        </p>
      )}
      <table class="reasons">
        {reasons.map(({ reason, contribution }) => (
          <tr>
            <td class="wraps">{reason}</td>
            <td class="bar">
              <i style={{ width: percent(contribution / reasons[0].contribution) }} />
            </td>
            <td class="number" title="Its part in the margin">
              +{score(contribution)}
            </td>
          </tr>
        ))}
      </table>
    </>
  );
}

export function Verdict({ loaded, listed }: Props) {
  const [picked, pick] = useParameter("trajectory");
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => void (input.current!.value = picked ?? ""), [picked]);
  return (
    <section class="panel trajectory">
      <header>
        <h2>Trajectory</h2>
        <form class="row" onSubmit={(event) => (event.preventDefault(), pick(input.current!.value))}>
          <input aria-label="Trajectory id" placeholder="id" ref={input} />
          <button>Find</button>
        </form>
      </header>
      {!!listed.length && (
        <div class="steps" role="group" aria-label="The trajectories of the chosen cell">
          {listed.slice(0, MOST_LISTED).map((name) => (
            <button aria-pressed={name === picked} onClick={() => pick(name === picked ? null : name)}>
              {name}
            </button>
          ))}
          {listed.length > MOST_LISTED && "…"}
        </div>
      )}
      {picked === null ? (
        <p class="quiet">Click one on the map, or type its id.</p>
      ) : loaded.value ? (
        <Explanation {...loaded.value[0]} />
      ) : (
        <Awaiting for={[loaded]} />
      )}
    </section>
  );
}
