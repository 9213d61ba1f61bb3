/** What is lost at each step. Drag to zoom; click to go to a step. */
import { useMemo, useRef } from "preact/hooks";
import type uPlot from "uplot";
import { useList, useParameter } from "../../address";
import { css, RED } from "../../colours";
import { whole, withUnit } from "../../format";
import { Panel } from "../../parts/layout";
import { axis, LINE, Plot } from "../../plots/Plot";

interface Props {
  steps: ArrayLike<number>;
  losses: ArrayLike<number>;
  lastStep: number;
  unit: string;
  /** The step that is shown, and the last step before the cut. */
  step?: number | null;
  cutAfter?: number;
  onStep?: (step: number) => void;
}

function rule(plot: uPlot, step: number, colour: string, label: string, line: number): void {
  const { ctx, bbox } = plot;
  const x = plot.valToPos(step, "x", true);
  if (x < bbox.left - 1 || x > bbox.left + bbox.width + 1) return;
  const side = x > bbox.left + bbox.width / 2 ? -1 : 1;
  ctx.save();
  ctx.fillStyle = colour;
  ctx.fillRect(x, bbox.top, devicePixelRatio, bbox.height);
  ctx.textAlign = side < 0 ? "right" : "left";
  ctx.fillText(label, x + 5 * side * devicePixelRatio, bbox.top + (8 + 13 * line) * devicePixelRatio);
  ctx.restore();
}

export function LossPlot(props: Props) {
  const { steps, losses, lastStep, unit } = props;
  const [scale, setScale] = useParameter("scale");
  const [zoom, setZoom] = useList("steps");

  const logarithmic = scale !== "linear";
  const latest = useRef(props);
  latest.current = props;
  // A log scale has no place for zero, and rounding errors would stretch it over many decades.
  const data = useMemo(
    () =>
      [
        Array.from(steps),
        Array.from(losses, (loss) => (logarithmic && loss < 1e-12 ? null : loss)),
      ] as uPlot.AlignedData,
    [steps, losses, logarithmic],
  );
  const options = useMemo((): Omit<uPlot.Options, "width" | "height"> => {
    const [from, to] = zoom.length === 2 ? zoom.map(Number) : [1, lastStep];
    const tick = (value: number | null) => (value === null ? "" : value ? value.toExponential(0) : "0");
    return {
      padding: [8, 14, 0, 0],
      series: [{}, LINE],
      scales: { x: { time: false, range: () => [from - 0.5, to + 0.5] }, y: { distr: logarithmic ? 3 : 1 } },
      axes: [
        axis("Step", { incrs: [1, 10, 100, 1e3, 1e4, 1e5].flatMap((n) => [n, 2 * n, 5 * n]) }),
        axis(withUnit("Loss", unit), {
          size: 44,
          ...(logarithmic && {
            splits: (_: uPlot, __: number, low: number, high: number) =>
              Array.from({ length: 38 }, (_, i) => 10 ** (24 - i)).filter(
                (v) => v >= low * 0.99 && v <= high * 1.01,
              ),
            filter: (_: uPlot, values: number[]) => values,
            values: (_: uPlot, values: number[]) => values.map(tick),
          }),
        }),
      ],
      cursor: { y: false, drag: { setScale: false, dist: 5 } },
      hooks: {
        ready: [
          (plot) =>
            plot.over.addEventListener("click", (event) => {
              const at = plot.posToVal(event.clientX - plot.over.getBoundingClientRect().left, "x");
              latest.current.onStep?.(Math.min(Math.max(Math.round(at), 1), lastStep));
            }),
        ],
        setSelect: [
          (plot) => {
            const { left, width } = plot.select;
            if (width)
              setZoom([Math.floor(plot.posToVal(left, "x")), Math.ceil(plot.posToVal(left + width, "x"))]);
          },
        ],
        draw: [
          (plot) => {
            const { step, cutAfter } = latest.current;
            if (cutAfter !== undefined) rule(plot, cutAfter + 0.5, "#57606a", "cut", 0);
            if (step) rule(plot, step, css(RED), `step ${whole(step)}`, 1);
          },
        ],
      },
    };
  }, [logarithmic, zoom.join(), lastStep, unit]);
  const tools = (
    <>
      {zoom.length ? (
        <button onClick={() => setZoom([])}>All steps</button>
      ) : (
        lastStep > 50 && <button onClick={() => setZoom([lastStep - 49, lastStep])}>Last 50</button>
      )}
      <button aria-pressed={logarithmic} onClick={() => setScale(logarithmic ? "linear" : null)}>
        Log scale
      </button>
    </>
  );
  return (
    <Panel title="Loss per step" hint="Drag to zoom. Click to go to a step" class="loss" tools={tools}>
      <Plot
        label="The information lost at each step"
        options={options}
        data={data}
        update={(plot) => plot.redraw(false)}
      />
    </Panel>
  );
}
