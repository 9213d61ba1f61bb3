/** A flow map, stored or not, with a panel of its settings and its busiest flows. */
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { useNumber, useParameter } from "../../address";
import type { Loaded } from "../../api/hooks";
import type { Run, Schemas } from "../../api/requests";
import { type Colour, GREY, RED, SLATE } from "../../colours";
import { counted, duration, whole } from "../../format";
import { useRunShapes } from "../../map/shapes";
import { TrajectoryMap } from "../../map/TrajectoryMap";
import { Swatch } from "../../parts/runs";
import { Awaiting, Problem } from "../../parts/states";
import { busyPart, type Flow, flowLayers, totals } from "./arrows";
import "./flows.css";

interface Props {
  run: Run;
  loaded: Loaded<Schemas["Flows"]>;
  colourOf: (cluster: number) => Colour;
  /** The panel's first controls. */
  children?: ComponentChildren;
}

const MOST_ROWS = 50;
const [grey, nothing] = [() => GREY, () => null];

function binName(by: string, bin: number): string {
  if (by === "hour") return `${bin}:00 to ${bin + 1}:00`;
  // The year 2024 began on a Monday.
  const day = by === "month" ? new Date(2024, bin - 1) : new Date(2024, 0, bin);
  return day.toLocaleString("en-US", { [by]: "long" });
}

function Toggle({ name, children }: { name: string; children: string }) {
  const [on, set] = useParameter(name);
  return (
    <label>
      <input type="checkbox" checked={!!on} onChange={() => set(on ? null : 1)} /> {children}
    </label>
  );
}

export function FlowMap({ run, loaded, colourOf, children }: Props) {
  const [shapes, map] = [useRunShapes(run), loaded.value];
  const [[askedBin, setBin], [least, setLeast]] = [useNumber("bin"), useNumber("least")];
  const [[picked, pick], [withCells], [withTracks]] = ["flow", "cells", "tracks"].map(useParameter);
  const bins = useMemo(
    () => [...new Set(map?.moves.flatMap((row) => row.bin ?? []))].sort((a, b) => a - b),
    [map],
  );
  const bin = askedBin !== null && bins.includes(askedBin) ? askedBin : null;
  const all = useMemo(() => totals(map?.moves ?? [], bin), [map, bin]);
  // All the bins are drawn to one scale, so that they can be compared.
  const most = useMemo(
    () =>
      Math.max(
        1,
        ...(bin === null ? [null] : bins).map((one) => totals(map?.moves ?? [], one)[0]?.moves ?? 1),
      ),
    [map, bin === null],
  );
  const flows = useMemo(() => all.filter((flow) => flow.moves >= (least ?? 1)), [all, least]);
  const colour = (cluster: number | null) => (cluster === null ? SLATE : colourOf(cluster));
  const geographic = !!shapes.value?.geographic;
  const layers = useMemo(() => {
    const paint = (flow: Flow) => (flow.key === picked ? RED : colour(flow.shares[0][0]));
    return map && flowLayers({ map, flows, most, geographic, withCells: !!withCells, colourOf: paint });
  }, [map, flows, most, geographic, withCells, picked, colourOf]);
  // Another radius must not move the camera, but other trajectories should.
  const frame = useMemo(
    () => shapes.value && map && busyPart(shapes.value, map),
    [shapes.value, map?.trajectories],
  );
  const isClustered = map?.visits[0]?.cluster != null;
  const listed = [...flows.slice(0, MOST_ROWS)];
  listed.unshift(...flows.slice(MOST_ROWS).filter((flow) => flow.key === picked));
  return (
    <div class="flows" aria-busy={!loaded.fresh}>
      {shapes.value && (map || loaded.error) ? (
        <TrajectoryMap
          shapes={shapes.value}
          paint={withTracks ? grey : nothing}
          frame={frame}
          layers={layers}
          onPoint={(_, arrow) => pick(arrow?.flow.key ?? null)}
        >
          {map && <span>Widest arrow: {counted(most, "move")}. Circles: starts and ends</span>}
        </TrajectoryMap>
      ) : (
        <Awaiting for={[shapes]} class="map" />
      )}
      <section class="panel">
        {children}
        <Problem error={loaded.error} />
        {map && bins.length > 0 && (
          <label>
            Show
            <select
              aria-label="Time bin"
              value={bin ?? ""}
              onChange={({ currentTarget: { value } }) => setBin(value ? +value : null)}
            >
              <option value="">all times</option>
              {bins.map((one) => (
                <option value={one}>{binName(map.parameters.by, one)}</option>
              ))}
            </select>
            <span class="quiet">{map.parameters.timezone}</span>
          </label>
        )}
        <div class="row">
          <label>
            Least moves
            <input
              type="number"
              min={1}
              value={least ?? 1}
              onChange={(event) => setLeast(event.currentTarget.valueAsNumber || null)}
            />
          </label>
          <Toggle name="cells">Cells</Toggle>
          <Toggle name="tracks">Tracks</Toggle>
        </div>
        {map && (
          <p class="quiet" role="status">
            {counted(flows.length, "flow")} among {counted(map.cells.length, "cell")}, from{" "}
            {map.counted < map.trajectories && `a sample of ${whole(map.counted)} of `}
            {counted(map.trajectories, "trajectory", "trajectories")}.
          </p>
        )}
        <div class="scrolls">
          <table>
            <thead>
              <tr>
                <th>Cells</th>
                <th class="number">Moves</th>
                <th class="number">Mean time</th>
                {isClustered && (
                  <th title="An arrow has the colour of the cluster that makes most of its moves">Mostly</th>
                )}
              </tr>
            </thead>
            <tbody>
              {listed.map(({ key, origin, destination, moves, seconds, shares }) => (
                <tr key={key} aria-selected={key === picked}>
                  <td>
                    <button class="link" onClick={() => pick(key === picked ? null : key)}>
                      {origin} → {destination}
                    </button>
                  </td>
                  <td class="number">{whole(moves)}</td>
                  <td class="number">{seconds === null ? "–" : duration(seconds)}</td>
                  {isClustered && (
                    <td title={shares.map(([cluster, count]) => `${cluster}: ${whole(count)}`).join("\n")}>
                      <Swatch colour={colour(shares[0][0])} /> {shares[0][0] === -1 ? "noise" : shares[0][0]}
                    </td>
                  )}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </section>
    </div>
  );
}
