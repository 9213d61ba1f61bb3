/** What the model holds, and how it did on held-out trips beside simpler ones. */
import type { Run } from "../../api/requests";
import { counted, distance, percent, rounded, score, whole } from "../../format";
import { Facts } from "../../parts/facts";
import { Panel } from "../../parts/layout";
import { Table } from "../../parts/Table";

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
      <Panel title="On held-out trips" label="Validation">
        {"coverage" in metrics ? (
          <>
            <Table
              class="dense"
              rows={RIVALS}
              columns={[
                { cell: ([title]) => title },
                {
                  title: "Bits a step",
                  meaning: "How surprised it is by each step of a trip. Lower is better",
                  number: ([, bits]) => score(metrics[bits]),
                },
                {
                  title: "Recovery",
                  meaning: "The overlap of a trip with the path found from its two ends. Higher is better",
                  number: ([, , recovery]) => score(metrics[recovery]),
                },
              ]}
            />
            <p class="quiet">
              It covers {percent(metrics.coverage, 0)} of the {counted(metrics.held_out_trips, "trip")}.
            </p>
          </>
        ) : (
          <p class="quiet">
            {parameters.holdout ? "There are too few trips to hold any out." : "None were held out."}
          </p>
        )}
      </Panel>
      <Panel title="The model" label="Model">
        <Facts
          of={{
            Trips: whole(metrics.trips),
            Cells: `${whole(metrics.cells)}, of side ${distance(parameters.cell as number, geographic)}`,
            Slices: whole(metrics.slices) + (shared > 0 ? `, ${whole(shared)} from earlier runs` : ""),
            Routes: `${whole(metrics.routes)}, of support ${whole(metrics.min_sup)} or more`,
            Size: `${rounded(metrics.stored_bytes / 1e6)} MB`,
          }}
        />
      </Panel>
    </>
  );
}
