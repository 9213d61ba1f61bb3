/** What the model holds, and how it did on held-out trips beside simpler ones. */
import type { Run } from "../../api/requests";
import { counted, percent, rounded, score, whole } from "../../format";
import { distance } from "./Ranking";

/** Each row's title, and the metrics of its bits per step and its recovery. */
const RIVALS = [
  ["This model", "bits_per_step", "recovery"],
  ["its best of 5", "", "recovery_top5"],
  ["Markov chain", "markov_bits_per_step", "markov_recovery"],
  ["Shortest path", "", "shortest_path_recovery"],
  ["Commonest trip", "", "commonest_trip_recovery"],
];

export function Validation({ run: { metrics, parameters }, geographic }: { run: Run; geographic: boolean }) {
  const shared = metrics.slices - metrics.slices_mined;
  return (
    <>
      <section class="panel" aria-label="Validation">
        <h2>On held-out trips</h2>
        {"coverage" in metrics ? (
          <>
            <table>
              <thead>
                <tr>
                  <td />
                  <th class="number" title="How surprised it is by each step of a trip. Lower is better">
                    Bits a step
                  </th>
                  <th
                    class="number"
                    title="The overlap of a trip with the path found from its two ends. Higher is better"
                  >
                    Recovery
                  </th>
                </tr>
              </thead>
              <tbody>
                {RIVALS.map(([title, ...names]) => (
                  <tr>
                    <th>{title}</th>
                    {names.map((name) => (
                      <td class="number">{score(metrics[name])}</td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
            <p class="quiet">
              It covers {percent(metrics.coverage, 0)} of the {counted(metrics.held_out_trips, "trip")}.
            </p>
          </>
        ) : (
          <p class="quiet">
            {parameters.holdout ? "There are too few trips to hold any out." : "None were held out."}
          </p>
        )}
      </section>
      <section class="panel" aria-label="Model">
        <h2>The model</h2>
        <dl class="fields">
          <dt>Trips</dt>
          <dd>{whole(metrics.trips)}</dd>
          <dt>Cells</dt>
          <dd>
            {whole(metrics.cells)}, of side {distance(parameters.cell as number, geographic)}
          </dd>
          <dt>Slices</dt>
          <dd>
            {whole(metrics.slices)}
            {shared > 0 && `, ${whole(shared)} from earlier runs`}
          </dd>
          <dt>Routes</dt>
          <dd>
            {whole(metrics.routes)}, of support {whole(metrics.min_sup)} or more
          </dd>
          <dt>Size</dt>
          <dd>{rounded(metrics.stored_bytes / 1e6)} MB</dd>
        </dl>
      </section>
    </>
  );
}
