/** The workers' processes, and the runs and jobs that they have yet to finish. */
import { useApi } from "../api/hooks";
import { path, type Schemas } from "../api/requests";
import { duration, moment, whole } from "../format";
import { Figures } from "../parts/facts";
import { Heading, Panel } from "../parts/layout";
import { Cancel, RunLink } from "../parts/runs";
import { Awaiting, Problem, State } from "../parts/states";
import { Table } from "../parts/Table";

type Workload = Schemas["Workload"];
type Turn = Schemas["Turn"];
const REFRESH_MILLISECONDS = 1000;
const TAKES = { main: "any work", quick: "previews and cuts" };
const NO_WORKER =
  "No worker is running. Start one with `wayfold worker`, or with `wayfold up` for the private services.";

const since = (iso: string) => duration(Math.max(Math.round((Date.now() - Date.parse(iso)) / 1000), 0));
const total = (groups: Workload["backlog"], state: string) =>
  groups.reduce((sum, group) => sum + (group.state === state ? group.count : 0), 0);

export function Workers() {
  const now = useApi<Workload>("/workers", { pollWhile: () => true, pollMilliseconds: REFRESH_MILLISECONDS });
  if (!now.value) return <Awaiting for={[now]} />;
  const { processes, backlog, parts } = now.value;
  const waits = backlog.filter((group) => group.state === "queued").map((group) => group.seconds);
  const figures = {
    Machines: whole(new Set(processes.map((process) => process.host)).size),
    "Busy processes": `${processes.filter((process) => process.doing).length} of ${processes.length}`,
    Running: whole(total(backlog, "running")),
    Waiting: whole(total(backlog, "queued")),
    "Longest wait": waits.length ? duration(Math.round(Math.max(...waits))) : "–",
    "Parts to take": whole(parts),
  };
  return (
    <>
      <Heading title="Workers" about="The processes that compute, and the work that waits for them.">
        <Figures of={figures} />
      </Heading>
      <Processes {...now.value} />
      <Queue {...now.value} reload={now.reload} />
    </>
  );
}

const Name = ({ turn }: { turn: Turn }) => (turn.is_run ? <RunLink name={turn.name} /> : <>{turn.name}</>);

function Processes({ processes, queue }: Workload) {
  const versions = new Set(processes.map((process) => process.code_version));
  function doing({ doing: name }: Workload["processes"][number]) {
    const turn = queue.find((one) => one.name === name);
    return turn ? <Name turn={turn} /> : (name ?? <span class="quiet">idle</span>);
  }
  return (
    <Panel title="Processes" label="Processes">
      <Problem
        error={
          versions.size > 1 &&
          "These run different versions of Wayfold, so equal trials may differ. Restart the older ones."
        }
      />
      <Table
        rows={processes}
        empty={<Problem error={NO_WORKER} />}
        class="steady"
        columns={[
          { title: "Machine", cell: (one) => one.host },
          { title: "Process", cell: (one) => one.pid },
          { title: "Takes", cell: (one) => TAKES[one.lane] },
          { title: "Threads", cell: (one) => one.threads },
          { title: "Memory", cell: (one) => (one.megabytes === null ? "–" : `${whole(one.megabytes)} MB`) },
          { title: "Version", class: "quiet", cell: (one) => one.code_version },
          { title: "Ready for", cell: (one) => since(one.ready_at) },
          { title: "Doing", cell: doing },
        ]}
      />
    </Panel>
  );
}

function Queue({ queue, backlog, reload }: Workload & { reload: () => void }) {
  const people = [...new Set(backlog.map((group) => group.actor))].map((actor) => {
    const own = backlog.filter((group) => group.actor === actor);
    return `${actor}: ${whole(total(own, "running"))} running, ${whole(total(own, "queued"))} waiting`;
  });
  const unlisted = total(backlog, "running") + total(backlog, "queued") - queue.length;
  return (
    <Panel title="Queue" label="Queue" tools={<span class="quiet">{people.join(" · ")}</span>}>
      <Table
        rows={queue}
        empty="Nothing is running or waiting."
        class="steady"
        keyOf={(turn) => turn.name}
        columns={[
          { title: "Name", cell: (turn) => <Name turn={turn} /> },
          { title: "Asked by", cell: (turn) => turn.actor },
          { title: "Lane", cell: (turn) => turn.lane },
          {
            title: "Asked",
            cell: (turn) => <span title={moment(turn.created_at)}>{since(turn.created_at)} ago</span>,
          },
          { title: "Running for", cell: (turn) => turn.state === "running" && since(turn.started_at!) },
          {
            title: "State",
            cell: (turn) => [<State work={turn} />, turn.attempt > 1 && ` attempt ${turn.attempt}`],
          },
          {
            number: ({ is_run, name, id }) => (
              <Cancel of={is_run ? path`/runs/${name}` : path`/jobs/${id}`} name={name} onDone={reload} />
            ),
          },
        ]}
      />
      {unlisted > 0 && <p class="quiet">And {whole(unlisted)} more.</p>}
      {total(backlog, "queued") > 1 && (
        <p class="quiet">
          Previews and cuts go first. Then people take turns, so the order changes as work starts.
        </p>
      )}
    </Panel>
  );
}
