/** One monitor: its counts, its objects on the map, the groups now together and those that have ended. */
import { useMemo, useRef } from "preact/hooks";
import { useParameter } from "../../address";
import { type Loaded, useApi } from "../../api/hooks";
import { getPacked, path, post, type Schemas, send, withQuery } from "../../api/requests";
import { clusterColour, slate } from "../../colours";
import { counted, duration, instant, settings, whole, withUnit } from "../../format";
import type { Shapes } from "../../map/shapes";
import type { Tag } from "../../map/tags";
import { TrajectoryMap } from "../../map/TrajectoryMap";
import { Action } from "../../parts/Action";
import { Search } from "../../parts/controls";
import { Downloads } from "../../parts/Downloads";
import { Figures, Key } from "../../parts/facts";
import { Heading, Layout, Panel } from "../../parts/layout";
import { Awaiting, Empty } from "../../parts/states";
import { Table } from "../../parts/Table";
import { MEMBERS } from "../companions/GroupList";
import { asShapes, type Positions, positionsOf } from "../companions/positions";

export type Monitor = Schemas["MonitorRecord"];
type Seen = Schemas["SeenGroup"];
type Listed = Loaded<Schemas["SeenGroups"]>;

/** A group keeps its colour from batch to batch, and after it has ended. */
const colourOf = ({ members }: Seen) =>
  clusterColour([...members.join()].reduce((hash, letter) => (31 * hash + letter.charCodeAt(0)) % 9973, 0));

export const MonitorState = ({ state }: Monitor) => (
  <span class={state === "running" ? "state done" : "state"}>{state}</span>
);

interface GroupsProps {
  title: string;
  listed: Listed;
  absolute: boolean;
  searches: boolean;
}

function Groups({ title, listed, absolute, searches }: GroupsProps) {
  const { groups = [], total = 0 } = listed.value ?? {};
  const tools = (
    <>
      {total > groups.length && <span class="quiet">{`${whole(groups.length)} of ${whole(total)}`}</span>}
      {searches && <Search name="object" placeholder="Find an object" />}
    </>
  );
  return (
    <Panel title={title} label={title} class="fills" tools={tools}>
      <Table
        from={listed}
        rows={listed.value?.groups}
        empty="None."
        columns={[
          { title: "Size", cell: (one) => <Key colour={colourOf(one)}>{whole(one.members.length)}</Key> },
          { title: withUnit("From", absolute ? "UTC" : ""), cell: (one) => instant(one.start_t, absolute) },
          { title: "Duration", number: (one) => duration(one.seconds) },
          MEMBERS,
        ]}
      />
    </Panel>
  );
}

function LiveMap({ monitor, groups }: { monitor: Monitor; groups: Seen[] }) {
  const running = monitor.state === "running";
  const url = withQuery(path`/monitors/${monitor.name}/map`, { at: monitor.sealed_t });
  const positions = useApi<Positions>(running ? url : null, { read: getPacked });
  const shapes = useMemo(() => {
    const found = running ? positions.value : positionsOf(groups.map(({ x, y }) => [x, y]));
    return found?.fixes.length ? asShapes(found, monitor.geographic!) : undefined;
  }, [running ? positions.value : groups]);
  const frame = useRef<Shapes | undefined>(undefined); // The camera must not follow every batch.
  if (shapes && shapes.total > 2 * (frame.current?.total ?? 0)) frame.current = shapes;
  if (running && !positions.value) return <Awaiting for={[positions]} class="map" />;
  if (!shapes) {
    const waiting = "No object has a position yet. An object needs fixes that are at most max_gap apart.";
    return <Empty class="map">{running ? waiting : "No groups to show."}</Empty>;
  }
  const tags = groups.map((one): Tag => ({
    places: [[one.x, one.y]],
    text: String(one.members.length),
    colour: colourOf(one),
  }));
  return (
    <TrajectoryMap
      shapes={shapes}
      frame={frame.current}
      paint={slate}
      tags={tags}
      count={counted(shapes.total, running ? "object" : "group")}
    >
      <span>
        {running ? "All objects, and each group with its size" : "Where each group ended, with its size"}
      </span>
    </TrajectoryMap>
  );
}

export function Watch({ name }: { name: string }) {
  const base = path`/monitors/${name}`;
  const loaded = useApi<Monitor>(base, { pollWhile: (one) => one.state === "running" });
  const [object] = useParameter("object");

  const monitor = loaded.value;
  // `at` only makes the address change, so that the lists are read again.
  const [now, past] = [
    useApi<Schemas["SeenGroups"]>(withQuery(`${base}/groups`, { object, at: monitor?.sealed_t })),
    useApi<Schemas["SeenGroups"]>(withQuery(`${base}/groups`, { object, ended: true, at: monitor?.ended })),
  ];
  if (!monitor) return <Awaiting for={[loaded]} />;
  const [running, absolute] = [monitor.state === "running", monitor.times === "absolute"];
  const counts = {
    Fixes: monitor.fixes,
    Late: monitor.late,
    ...(running && { Objects: monitor.objects, Together: monitor.together }),
    Ended: monitor.ended,
    [withUnit("Searched up to", absolute ? "UTC" : "")]:
      monitor.sealed_t === null ? "–" : instant(monitor.sealed_t, absolute),
  };
  const remove = () => send(base, { method: "DELETE" }).then(() => location.assign("/monitors"));
  const lists = [
    running && <Groups title="Together now" listed={now} absolute={absolute} searches />,
    <Groups title="Ended, the latest first" listed={past} absolute={absolute} searches={!running} />,
  ];
  return (
    <>
      <Heading
        title={
          <>
            {name} <MonitorState {...monitor} />
          </>
        }
        about={settings(monitor.parameters)}
      >
        <Figures of={counts} />
        {!!monitor.batches && <Downloads from={`${base}/export`} />}
        {running ? (
          <Action
            confirm={`Stop ${name}? Its groups are kept, but it cannot be started again.`}
            does={() => post(`${base}/stop`)}
          >
            Stop
          </Action>
        ) : (
          <Action needs="admin" confirm={`Remove ${name} and its groups for good?`} does={remove}>
            Remove
          </Action>
        )}
      </Heading>
      {running && !monitor.batches ? (
        <Panel title="Waiting for fixes">
          <p>Send CSV or JSON with an object, a time and a position in each row, in one of these ways:</p>
          <code>tail -n +1 -f fixes.csv | wayfold monitor feed {name}</code>
          <code>wayfold.connect().feed("{name}", frame)</code>
          <code>
            curl -H "Authorization: Bearer TOKEN" --data-binary @fixes.csv {location.origin}/api{base}/fixes
          </code>
        </Panel>
      ) : (
        <Layout left={lists} leftWidth="520px">
          <LiveMap monitor={monitor} groups={(running ? now : past).value?.groups ?? []} />
        </Layout>
      )}
    </>
  );
}
