/** How eps was chosen: the entropy of the neighbourhoods' sizes at each radius. */
import { useMemo } from "preact/hooks";
import type uPlot from "uplot";
import type { Schemas } from "../../api/requests";
import { css, RED } from "../../colours";
import { rounded } from "../../format";
import { axis, LINE, Plot } from "../../plots/Plot";

interface Props {
  curve: Schemas["CurvePoint"][];
  eps: number;
  unit: string;
}

export function EntropyCurve({ curve, eps, unit }: Props) {
  const data = useMemo(
    (): uPlot.AlignedData => [
      curve.map((one) => one.eps),
      curve.map((one) => one.entropy),
      curve.map((one) => (one.eps === eps ? one.entropy : null)),
    ],
    [curve, eps],
  );
  const options = useMemo((): Omit<uPlot.Options, "width" | "height"> => {
    const [low, high] = [curve[0].eps, curve.at(-1)!.eps];
    const ticks = [0, 1, 2, 3, 4].map((i) => low * (high / low) ** (i / 4));
    return {
      padding: [8, 26, 0, 0],
      series: [{}, LINE, { stroke: css(RED), points: { show: true, size: 9, fill: css(RED) } }],
      scales: { x: { time: false, distr: 3, range: () => [low, high] } },
      axes: [
        axis(`eps (${unit})`, {
          splits: () => ticks,
          filter: (_, values) => values,
          values: (_, values) => values.map(rounded),
        }),
        axis("Entropy (bits)", { size: 42 }),
      ],
      cursor: { show: false },
    };
  }, [curve, unit]);
  return <Plot label="The entropy at each eps" options={options} data={data} />;
}
