/** Shows the thresholds that would split a dataset into trips, and what they give, before it is stored. */
import { useEffect, useState } from "preact/hooks";
import type { Dataset, Schemas } from "../../api/requests";
import { RED } from "../../colours";
import { counted, whole } from "../../format";
import { Bar, Figures } from "../../parts/facts";
import { Empty } from "../../parts/states";
import { Table } from "../../parts/Table";
import { Dropped } from "./accounts";
import { JobDialog } from "./JobDialog";
import { useJob } from "./jobs";
import { type Options, useOptions } from "./options";
import { SketchMap } from "./SketchMap";

const UNITS = Object.entries({ d: 86_400, h: 3_600, min: 60 });

/** A duration as an option takes it. */
function asTyped(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds && seconds % size === 0) ?? ["s", 1];
  return `${+(seconds / size).toPrecision(6)}${unit}`;
}

interface Props {
  dataset: Dataset;
  onClose: (made?: Schemas["Preparation"]) => void;
}

export function PrepareDialog({ dataset, onClose }: Props) {
  const timed = dataset.times !== "absent";
  const [recipe, setRecipe] = useState<Options>(timed ? { trips: true } : { min_points: "2" });
  const [name, setName] = useState(`${dataset.name}-${timed ? "trips" : "filtered"}`);
  const [preview, making] = [useJob<Schemas["TripsPreview"]>(), useJob<Schemas["Preparation"]>()];
  const option = useOptions({ of: "prepare", values: recipe, onChange: setRecipe });
  useEffect(() => void preview.start({ kind: "preview_recipe", dataset: dataset.name, recipe }), [recipe]);
  const found = preview.result;
  const settled = (found?.recipe ?? {}) as Record<string, number>;
  const metres = (value: number) => `${value}${dataset.geographic ? "m" : ""}`;
  const chosen = (key: string, words: (value: number) => string) =>
    option(key, found?.chosen.includes(key) ? words(settled[key]) : "");
  const request = { kind: "apply_recipe", dataset: dataset.name, name: name.trim(), recipe };
  return (
    <JobDialog
      title={timed ? `Split ${dataset.name} into trips` : `Filter ${dataset.name}`}
      work={making.job ?? preview.job}
      error={preview.error ?? making.error}
      name={name}
      onName={setName}
      action="Store"
      ready={!making.busy}
      onSubmit={() => making.start(request).then((made) => made && onClose(made))}
      onClose={onClose}
    >
      <fieldset class="panel options" disabled={making.busy}>
        {timed && (
          <>
            <h3>Split</h3>
            <p class="quiet">Grey values were chosen from the data. Type over one to change it.</p>
            {chosen("split_gap", asTyped)}
            {chosen("stop_duration", asTyped)}
            {chosen("stop_radius", metres)}
          </>
        )}
        <h3>Clean</h3>
        {chosen("min_points", String)}
        {chosen("min_length", metres)}
        {timed && ["min_duration", "max_speed", "resample"].map((key) => option(key))}
        <h3>Filter</h3>
        {["bbox", "where", ...(timed ? ["since", "until"] : [])].map((key) => option(key))}
      </fieldset>
      {found?.trajectories ? (
        <SketchMap sketch={found.sketch} inColour />
      ) : (
        <Empty class="map">{preview.busy ? "Trying the thresholds…" : "Nothing would be left."}</Empty>
      )}
      <section class="panel scrolls" aria-label="Findings">
        {found && (
          <>
            <h3>
              From {!found.whole && "a sample of "}
              {counted(found.sampled_trajectories, "trajectory")}
            </h3>
            <Figures
              of={
                timed
                  ? { Trips: found.trajectories, Points: found.points, Stops: found.stops }
                  : { Trajectories: found.trajectories, Points: found.points }
              }
            />
            <Dropped dropped={found.dropped} />
            {timed && <Intervals bars={found.intervals} gap={settled.split_gap} />}
          </>
        )}
      </section>
    </JobDialog>
  );
}

function Intervals({ bars, gap }: { bars: Schemas["Bar"][]; gap: number }) {
  const longest = Math.log1p(Math.max(...bars.map(({ count }) => count)));
  return (
    <Table
      class="intervals dense"
      rows={bars}
      columns={[
        {
          title: "Time between fixes",
          cell: ({ low, high }) => `up to ${asTyped(high)}${low >= gap ? " (gap)" : ""}`,
        },
        {
          title: "Steps (log scale)",
          number: ({ low, count }) => [
            whole(count),
            <Bar share={Math.log1p(count) / longest} colour={low >= gap ? RED : undefined} />,
          ],
        },
      ]}
    />
  );
}
