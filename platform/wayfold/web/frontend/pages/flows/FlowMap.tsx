/** A flow map, stored or not, with a panel of its settings and its busiest flows. */
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { useNumber, useParameter } from "../../address";
import type { Loaded } from "../../api/hooks";
import type { Dataset, Run, Schemas } from "../../api/requests";
import { type Colour, grey, RED, SLATE } from "../../colours";
import { clusterName, counted, duration, whole } from "../../format";
import { useShapes } from "../../map/shapes";
import { TrajectoryMap } from "../../map/TrajectoryMap";
import { NumberInput, Select, Toggle } from "../../parts/controls";
import { Key } from "../../parts/facts";
import { Layout, Panel } from "../../parts/layout";
import { Awaiting, Problem } from "../../parts/states";
import { Choice, Table } from "../../parts/Table";
import { busyPart, type Flow, flowLayers, totals } from "./arrows";

interface Props {
  of: Run | Dataset;
  loaded: Loaded<Schemas["Flows"]>;
  colourOf: (cluster: number) => Colour;
  /** The list of clusters, what stands beside the panel's title, and its first controls. */
  list?: ComponentChildren;
  tools?: ComponentChildren;
  children?: ComponentChildren;
}

const MOST_LISTED = 50;
const nothing = () => null;

function binName(by: string, bin: number): string {
  if (by === "hour") return `${bin}:00 to ${bin + 1}:00`;
  // The year 2024 began on a Monday.
  const day = by === "month" ? new Date(2024, bin - 1) : new Date(2024, 0, bin);
  return day.toLocaleString("en-US", { [by]: "long" });
}

export function FlowMap({ of, loaded, colourOf, list, tools, children }: Props) {
  const [shapes, map] = [useShapes(of), loaded.value];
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
  const panel = (
    <Panel title="Flows" class="fills" tools={tools}>
      {children}
      <Problem error={loaded.error} />
      {map && bins.length > 0 && (
        <div class="row">
          Show
          <Select
            label="Time bin"
            value={bin}
            onChange={(value) => setBin(value ? +value : null)}
            options={[
              ["", "all times"],
              ...bins.map((one) => [one, binName(map.parameters.by, one)] as const),
            ]}
          />
          <span class="quiet">{map.parameters.timezone}</span>
        </div>
      )}
      <label>
        Least moves
        <NumberInput min={1} value={least ?? 1} onChange={setLeast} />
      </label>
      {map && (
        <p class="quiet" role="status">
          {counted(flows.length, "flow")} among {counted(map.cells.length, "cell")}, from{" "}
          {map.counted < map.trajectories && `a sample of ${whole(map.counted)} of `}
          {counted(map.trajectories, "trajectory")}.
        </p>
      )}
      <Table
        class="dense"
        rows={flows}
        limit={[MOST_LISTED, null]}
        keyOf={(flow) => flow.key}
        chosen={picked}
        onChoose={pick}
        columns={[
          {
            title: "Cells",
            cell: (flow) => (
              <Choice>
                {flow.origin} → {flow.destination}
              </Choice>
            ),
          },
          { title: "Moves", number: (flow) => whole(flow.moves) },
          { title: "Mean time", number: (flow) => duration(flow.seconds) },
          isClustered && {
            title: "Mostly",
            meaning: "An arrow has the colour of the cluster that makes most of its moves",
            cell: ({ shares }) => (
              <span
                title={shares
                  .map(([cluster, count]) => `${clusterName(cluster!)}: ${whole(count)}`)
                  .join("\n")}
              >
                <Key colour={colour(shares[0][0])}>{clusterName(shares[0][0]!)}</Key>
              </span>
            ),
          },
        ]}
      />
    </Panel>
  );
  return (
    <Layout left={list} right={panel} busy={!loaded.fresh}>
      {shapes.value && (map || loaded.error) ? (
        <TrajectoryMap
          shapes={shapes.value}
          paint={withTracks ? grey : nothing}
          frame={frame}
          layers={layers}
          onPoint={(_, arrow) => pick(arrow?.flow.key ?? null)}
        >
          <Toggle name="cells" title="Draw the outlines of the cells">
            Cells
          </Toggle>
          <Toggle name="tracks" title="Draw the trajectories under the arrows">
            Tracks
          </Toggle>
          {map && <span>Widest arrow: {counted(most, "move")}. Circles: starts and ends</span>}
        </TrajectoryMap>
      ) : (
        <Awaiting for={[shapes]} class="map" />
      )}
    </Layout>
  );
}
