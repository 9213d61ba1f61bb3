/** One trajectory's density: a curve over angle or speed, or a grid over location with a small one per heading. */
import { useEffect, useMemo, useRef } from "preact/hooks";
import type uPlot from "uplot";
import type { Schemas } from "../api/requests";
import { css, shade } from "../colours";
import { axis, LINE, Plot } from "./Plot";

type Density = Schemas["Density"];
const HEADINGS = ["→ east", "↑ north", "← west", "↓ south"];

/** The probabilities summed over the bins that `place` gives the same index; an index of -1 is left out. */
function summed({ bins, probabilities }: Density, size: number, place: (bin: number) => number): number[] {
  const sums = new Array<number>(size).fill(0);
  bins.forEach((bin, i) => place(bin) >= 0 && (sums[place(bin)] += probabilities[i]));
  return sums;
}

/** The density along speed if `speedUnit` is given, else along the angle. */
function Curve({ density, speedUnit }: { density: Density; speedUnit?: string }) {
  const { directions, speeds, speed } = density.grid;
  const [data, options] = useMemo(() => {
    const sums = speedUnit
      ? summed(density, speeds, (bin) => bin % speeds)
      : summed(density, directions, (bin) => Math.floor(bin / speeds));
    const [xs, ys] = speedUnit
      ? [sums.map((_, i) => speed[0] + ((i + 0.5) * (speed[1] - speed[0])) / speeds), sums]
      : [[...sums, 0].map((_, i) => (360 * i) / directions), [...sums, sums[0]]];
    const across = speedUnit
      ? axis(`Speed (${speedUnit})`)
      : axis("Angle from east, anticlockwise (°)", { incrs: [90] });
    const axes = [across, axis("Probability", { size: 36 })];
    const series = [{}, { ...LINE, fill: "#1f5fa822" }];
    return [
      [xs, ys] as uPlot.AlignedData,
      { series, axes, scales: { x: { time: false } }, cursor: { show: false } },
    ];
  }, [density, speedUnit]);
  return <Plot label="The trajectory's density, as a curve" options={options} data={data} />;
}

function Cells(props: { values: number[]; columns: number; most: number; label: string }) {
  const { values, columns, most, label } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const rows = values.length / columns;
  useEffect(() => {
    const pen = canvas.current!.getContext("2d")!;
    values.forEach((value, i) => {
      pen.fillStyle = css(shade(value / most));
      pen.fillRect(i % columns, rows - 1 - Math.floor(i / columns), 1, 1);
    });
  });
  return <canvas ref={canvas} width={columns} height={rows} role="img" aria-label={label} />;
}

function Grid({ density }: { density: Density }) {
  const { columns, rows, directions, speeds, x, y, projection } = density.grid;
  const cells = (heading?: number) =>
    summed(density, columns * rows, (bin) =>
      heading === undefined || Math.floor(bin / speeds) % directions === heading
        ? Math.floor(bin / speeds / directions)
        : -1,
    );
  const all = cells();
  const most = all.reduce((a, b) => Math.max(a, b));
  const span = ([low, high]: number[]) => +((high - low) / (projection ? 1000 : 1)).toPrecision(3);
  return (
    <figure class="density">
      <Cells values={all} columns={columns} most={most} label="The trajectory's density, as a grid" />
      {directions > 1 && (
        <div class="headings">
          {HEADINGS.map((title, heading) => (
            <div>
              <Cells values={cells(heading)} columns={columns} most={most} label={`While heading ${title}`} />
              {title}
            </div>
          ))}
        </div>
      )}
      <figcaption>
        {columns} × {rows} cells over {span(x)} × {span(y)} {projection ? "km" : "units"}. The darkest has
        probability {most.toPrecision(2)}.
      </figcaption>
    </figure>
  );
}

/** A product of attributes is shown one factor at a time. */
export function DensityPlot({ density, speedUnit }: { density: Density; speedUnit: string }) {
  const { columns, directions, speeds } = density.grid;
  return (
    <>
      {columns > 1 ? <Grid density={density} /> : directions > 1 && <Curve density={density} />}
      {speeds > 1 && <Curve density={density} speedUnit={speedUnit} />}
    </>
  );
}
