/** What the tabs that summarise a run's ticked clusters share. */
import type { ComponentChildren } from "preact";
import { useCallback } from "preact/hooks";
import { useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas } from "../../api/requests";
import { clusterColour } from "../../colours";
import { ClusterList } from "./ClusterList";
import "./summary.css";

/** The colours of a run's clusters. Those of a projection follow from where they lie in it. */
export function usePalette(run: Run | undefined) {
  const isPlane = run?.method === "sammon";
  const own = useApi<Schemas["Cells"]>(isPlane ? path`/runs/${run.name}/tessellation` : null).value;
  const colours = own?.colouring.colours;
  return useCallback((cluster: number) => clusterColour(colours?.[cluster] ?? cluster), [colours]);
}

export function useSummary(run: Run) {
  const cut = useApi<Schemas["Cut"]>(path`/runs/${run.name}/clusters`);
  return { run, cut, colourOf: usePalette(run) };
}

export type Summarised = ReturnType<typeof useSummary>;

export function Summary({ of, children }: { of: Summarised; children: ComponentChildren }) {
  const packed = (cluster: number) => of.colourOf(cluster).reduce((sum, part) => 256 * sum + part, 1);
  return (
    <div class="summary">
      <ClusterList
        run={of.run}
        cut={of.cut}
        colours={of.cut.value?.clusters.map((one) => packed(one.cluster))}
      />
      {children}
    </div>
  );
}

/** A time zone that is kept in the address. */
export function ZoneChoice() {
  const [zone, setZone] = useParameter("timezone");
  const zones = new Set(["UTC", zone ?? "UTC", ...Intl.supportedValuesOf("timeZone")]);
  return (
    <label>
      Time zone
      <select value={zone ?? "UTC"} onChange={(event) => setZone(event.currentTarget.value)}>
        {[...zones].map((one) => (
          <option>{one}</option>
        ))}
      </select>
    </label>
  );
}

interface Sliding {
  value: number;
  /** The slider is logarithmic, from a fraction of this to a multiple. */
  usual: number;
  reach: number;
  unit: string;
  onChange: (radius: number) => void;
}

export function RadiusSlider({ value, usual, reach, unit, onChange }: Sliding) {
  return (
    <label class="radius">
      Radius
      <input
        type="range"
        aria-label="Radius"
        min={-1}
        max={1}
        step={0.02}
        value={Math.log(value / usual) / Math.log(reach)}
        onInput={(event) => onChange(+(usual * reach ** event.currentTarget.valueAsNumber).toPrecision(3))}
      />
      <output>
        {value.toLocaleString("en-US", { maximumSignificantDigits: 3 })} {unit}
      </output>
    </label>
  );
}
