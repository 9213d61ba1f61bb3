/** The clusters as a deliverable: their centre lines on the map, what is typical of each, and their names. */
import { useMemo } from "preact/hooks";
import { useNumber } from "../../address";
import { useAction, useApi } from "../../api/hooks";
import { path, post, type Run, type Schemas, withQuery } from "../../api/requests";
import { may } from "../../api/roles";
import { grey } from "../../colours";
import { duration, lengthUnit, rounded, whole, withUnit } from "../../format";
import { asRoutes, routeDrawing } from "../../map/routes";
import { useShapes } from "../../map/shapes";
import { TrajectoryMap } from "../../map/TrajectoryMap";
import { Hours } from "../../parts/facts";
import { Layout, Panel } from "../../parts/layout";
import { Awaiting, Problem } from "../../parts/states";
import { Choice, MOST_ROWS, Table } from "../../parts/Table";
import { usePalette } from "./summary";

type Profile = Schemas["Profile"];

export function Profiles({ run }: { run: Run }) {
  const shapes = useShapes(run);
  const loaded = useApi<Profile[]>(path`/runs/${run.name}/profiles`);
  const [chosen, choose] = useNumber("profile");
  const { act, error } = useAction();
  const [profiles, colourOf] = [loaded.value, usePalette(run)];
  const drawing = useMemo(
    () => routeDrawing(asRoutes(profiles ?? [], colourOf, chosen), true),
    [profiles, chosen, colourOf],
  );
  if (!shapes.value || !profiles) return <Awaiting for={[shapes, loaded]} class="layout" />;

  const unit = lengthUnit(shapes.value.geographic);
  const [timed, dated] = [profiles[0]?.duration != null, !!profiles[0]?.hours];
  const naming = ({ cluster, name }: Profile) => (
    <input
      aria-label={`Name of cluster ${cluster}`}
      placeholder="name it"
      size={11}
      defaultValue={name ?? ""}
      onChange={({ currentTarget: { value } }) =>
        act(() => post(path`/runs/${run.name}/names`, { cluster, name: value }))
      }
    />
  );
  const lines = withQuery(path`/api/export/${run.name}`, { format: "geojson", layer: "clusters" });
  const listing = (
    <Panel
      title="Profiles"
      class="profiles fills"
      tools={
        <a class="button" href={lines}>
          GeoJSON
        </a>
      }
    >
      <Problem error={error} />
      <Table
        class="dense"
        rows={profiles}
        empty="There are no clusters: every trajectory is noise."
        limit={[MOST_ROWS, "The export has all."]}
        keyOf={(one) => one.cluster}
        chosen={chosen}
        onChoose={choose}
        columns={[
          { title: "Cluster", cell: (one) => <Choice colour={colourOf(one.cluster)}>{one.path}</Choice> },
          { title: "Name", cell: may("analyst") ? naming : (one) => one.name },
          { title: "Trips", number: (one) => whole(one.trajectories) },
          { title: "Objects", number: (one) => whole(one.objects) },
          { title: withUnit("Length", unit), number: (one) => rounded(one.length) },
          {
            title: withUnit("Width", unit),
            meaning: "Of the corridor that holds 90% of the members' paths",
            number: (one) => rounded(one.width),
          },
          timed && { title: "Duration", number: (one) => duration(one.duration) },
          timed && { title: withUnit("Speed", `${unit}/s`), number: (one) => rounded(one.speed) },
          dated && { title: "Starts (0–24 UTC)", cell: (one) => <Hours counts={one.hours!} /> },
          {
            title: "Twin",
            meaning: "The cluster that takes the same way in the opposite direction",
            number: (one) => one.twin,
          },
        ]}
      />
    </Panel>
  );
  return (
    <Layout right={listing} rightWidth={dated ? "720px" : "620px"}>
      <TrajectoryMap
        {...drawing}
        shapes={shapes.value}
        paint={grey}
        onPoint={(_, one) => choose(one?.cluster ?? null)}
      >
        <span>Centre lines</span>
      </TrajectoryMap>
    </Layout>
  );
}
