/** A run's groups, ranked. */
import { setParameter, useNumber, useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterColour } from "../../colours";
import { counted, duration, rounded, whole, withUnit } from "../../format";
import { Search } from "../../parts/controls";
import { Panel } from "../../parts/layout";
import { Choice, type Column, Table } from "../../parts/Table";

const [PAGE, MOST_MEMBERS] = [200, 100];

export const MEMBERS: Column<{ members: string[] }> = {
  title: "Members",
  class: "spare",
  cell: ({ members }) =>
    members.slice(0, MOST_MEMBERS).join(", ") + (members.length > MOST_MEMBERS ? ", …" : ""),
};

export function useGroups(run: Run) {
  const [[object], [sort], [offset]] = [useParameter("object"), useParameter("sort"), useNumber("offset")];
  const [base, query] = [path`/runs/${run.name}/companions`, { object, sort, offset, limit: PAGE }];
  const paths = useApi<Schemas["Outline"][]>(withQuery(`${base}/paths`, query)).value;
  return {
    ...useApi<Schemas["Companions"]>(withQuery(base, query)),
    paths,
    object,
    sort: sort ?? "size",
    offset: offset ?? 0,
  };
}

interface Props {
  run: Run;
  listed: ReturnType<typeof useGroups>;
  unit: string;
  chosen: number | null;
  choose: (group: number | null) => void;
}

export function GroupList({ run, listed, unit, chosen, choose }: Props) {
  const { value, offset } = listed;
  const parked = run.metrics.parked_groups_left_out;
  const none = listed.object
    ? "No group has such an object."
    : "No objects travelled together for long enough. Try a larger eps or a shorter min_duration.";
  return (
    <Panel
      title={value ? counted(value.total, "group") : "Groups"}
      class="groups fills"
      tools={<Search name="object" placeholder="Find an object" resets="offset" />}
    >
      <Table
        from={listed}
        rows={value?.groups}
        empty={none}
        keyOf={(group) => group.number}
        chosen={chosen}
        onChoose={choose}
        order={`-${listed.sort}`}
        onOrder={(sort) => (setParameter("sort", sort), setParameter("offset", null))}
        columns={[
          {
            title: "Group",
            cell: ({ number }) => (
              <Choice colour={clusterColour(number)} label={`Group ${number}`}>
                {number}
              </Choice>
            ),
          },
          { title: "Size", name: "size", number: (group) => whole(group.members.length) },
          { title: "Duration", name: "duration", number: (group) => duration(group.seconds) },
          { title: withUnit("Length", unit), name: "length", number: (group) => rounded(group.length) },
          MEMBERS,
        ]}
      />
      <footer class="quiet">
        {value && value.total > PAGE && (
          <p class="row">
            <button
              disabled={!offset}
              onClick={() => setParameter("offset", Math.max(offset - PAGE, 0) || null)}
            >
              Previous
            </button>
            {whole(offset + 1)} to {whole(offset + value.groups.length)}
            <button
              disabled={offset + PAGE >= value.total}
              onClick={() => setParameter("offset", offset + PAGE)}
            >
              Next
            </button>
          </p>
        )}
        {parked > 0 && (
          <p>
            {counted(parked, "parked group")} left out; <code>min_travel=0</code> keeps them.
          </p>
        )}
      </footer>
    </Panel>
  );
}
