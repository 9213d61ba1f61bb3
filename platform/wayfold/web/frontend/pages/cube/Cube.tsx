/** The space-time cube of a dataset, or of a run's ticked clusters. */
import { useCallback, useMemo } from "preact/hooks";
import { useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { type Dataset, getPacked, isRun, path, type Run, withQuery } from "../../api/requests";
import { drawnCount } from "../../map/deck";
import { Checkbox, Select, ZoneChoice } from "../../parts/controls";
import { Layout } from "../../parts/layout";
import { Awaiting, Empty } from "../../parts/states";
import { useSummary } from "../clusters/summary";
import { useVisibility } from "../clusters/visibility";
import { CYCLES } from "./axes";
import { Orbit } from "./Orbit";
import { type Fixes, sceneOf } from "./scene";
import "./cube.css";

const LIFELINES = {
  start: "from a common start",
  end: "to a common end",
  both: "with a common start and end",
};

export function Cube({ of }: { of: Run | Dataset }) {
  const [{ colourOf, list }, visibility] = [useSummary(of), useVisibility()];
  const [[time, setTime], [timezone], [wrap]] = ["time", "timezone", "wrap"].map(useParameter);
  const [picked, pick] = useParameter("trajectory");
  const loaded = useApi(withQuery(path`/cube/${of.name}/map`, { time, timezone, wrap }), {
    read: getPacked<Fixes>,
  });
  const data = loaded.value;
  const scene = useMemo(
    () => data && sceneOf(data, (row) => visibility.shows(data.clusters[row])),
    [data, visibility.key],
  );
  const paint = useCallback((row: number) => colourOf(data!.clusters[row]), [data, colourOf]);
  const [isDated, isCycle] = [data?.times !== "relative", Object.hasOwn(CYCLES, time ?? "")];
  const cycles = Object.keys(CYCLES).map(
    (cycle) => [cycle, `within the ${cycle}${isDated ? "" : " (needs dates)"}`, !isDated] as const,
  );
  const row = picked === null ? -1 : (data?.names.indexOf(picked) ?? -1);
  return (
    <Layout left={list} busy={!loaded.fresh}>
      <div class="panel strip">
        <Select
          label="Time"
          labelled
          value={time}
          options={[["", "as recorded"], ...Object.entries(LIFELINES), ...cycles]}
          onChange={setTime}
        />
        {isDated && (isCycle || !time) && <ZoneChoice />}
        {isCycle && (
          <Checkbox name="wrap" title="Split a trajectory where its cycle ends, and go on from the floor">
            Wrap
          </Checkbox>
        )}
        <span class="quiet actions">Drag to turn, Shift-drag to move, scroll to zoom</span>
      </div>
      {!data ? (
        <Awaiting for={[loaded]} class="map" />
      ) : !scene ? (
        <Empty class="map">Tick the clusters to show.</Empty>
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
                {picked}
                {isRun(of) &&
                  `, in ${data.clusters[row] < 0 ? "the noise" : `cluster ${data.clusters[row]}`}`}
              </span>
            )}
          </div>
          <div class="footing">
            <span>Grey lines on the floor are the paths on the map</span>
            <span>{drawnCount(data)}</span>
          </div>
        </Orbit>
      )}
    </Layout>
  );
}
