/** The space-time cube of a run's ticked clusters. */
import { useCallback, useMemo } from "preact/hooks";
import { useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { getPacked, path, type Run, withQuery } from "../../api/requests";
import { counted, whole } from "../../format";
import { Awaiting } from "../../parts/states";
import { useVisibility } from "../run/ClusterList";
import { Summary, useSummary, ZoneChoice } from "../run/Summary";
import { CYCLES } from "./axes";
import { Orbit } from "./Orbit";
import { type Fixes, sceneOf } from "./scene";
import "./cube.css";

const LIFELINES = { start: "a common start", end: "a common end", both: "a common start and end" };

export function Cube({ run }: { run: Run }) {
  const [summary, visibility] = [useSummary(run), useVisibility()];
  const [[time, setTime], [timezone], [wrap, setWrap]] = ["time", "timezone", "wrap"].map(useParameter);
  const [picked, pick] = useParameter("trajectory");
  const loaded = useApi(withQuery(path`/cube/${run.name}/map`, { time, timezone, wrap }), {
    read: getPacked<Fixes>,
  });
  const data = loaded.value;
  const scene = useMemo(
    () => data && sceneOf(data, (row) => visibility.shows(data.clusters[row])),
    [data, visibility.key],
  );
  const paint = useCallback((row: number) => summary.colourOf(data!.clusters[row]), [data, summary.colourOf]);
  const [isDated, isCycle] = [data?.times !== "relative", Object.hasOwn(CYCLES, time ?? "")];
  const row = picked === null ? -1 : (data?.names.indexOf(picked) ?? -1);
  return (
    <Summary of={summary}>
      <section class="cube">
        <div class="panel row">
          <label>
            Time
            <select
              aria-label="Time"
              value={time ?? ""}
              onChange={(event) => setTime(event.currentTarget.value)}
            >
              <option value="">as recorded</option>
              <optgroup label={isDated ? "Cycles" : "Cycles, which need dates"} disabled={!isDated}>
                {Object.keys(CYCLES).map((cycle) => (
                  <option value={cycle}>within the {cycle}</option>
                ))}
              </optgroup>
              <optgroup label="Lifelines">
                {Object.entries(LIFELINES).map(([name, title]) => (
                  <option value={name}>{title}</option>
                ))}
              </optgroup>
            </select>
          </label>
          {isDated && (isCycle || !time) && <ZoneChoice />}
          {isCycle && (
            <label title="Split a trajectory where its cycle ends, and go on from the floor">
              <input type="checkbox" checked={!!wrap} onChange={() => setWrap(wrap ? null : "true")} /> Wrap
            </label>
          )}
          <span class="quiet actions">Drag to turn, Shift-drag to move, scroll to zoom</span>
        </div>
        {!data ? (
          <Awaiting for={[loaded]} class="map" />
        ) : !scene ? (
          <p class="map awaiting">Tick the clusters to show.</p>
        ) : (
          <Orbit
            scene={scene}
            paint={paint}
            picked={row}
            onPick={(one) => pick(one === null ? null : data.names[one])}
          >
            <div class="legend">
              {row >= 0 && (
                <span>
                  {picked}, in {data.clusters[row] < 0 ? "no cluster" : `cluster ${data.clusters[row]}`}
                </span>
              )}
            </div>
            <div class="footing">
              <span>Grey lines on the floor are the paths on the map</span>
              <span>
                {data.names.length < data.total && `A sample of ${whole(data.names.length)} of `}
                {counted(data.total, "trajectory", "trajectories")}
                {data.thinned && ", simplified"}
              </span>
            </div>
          </Orbit>
        )}
      </section>
    </Summary>
  );
}
