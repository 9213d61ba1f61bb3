/** A run's groups, ranked. */
import { useEffect, useRef } from "preact/hooks";
import { setParameter, useNumber, useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterColour } from "../../colours";
import { counted, duration, rounded, whole } from "../../format";
import { Swatch } from "../../parts/runs";
import { Awaiting } from "../../parts/states";
import { Members, ObjectSearch } from "./Members";

const PAGE = 200;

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
  const table = useRef<HTMLTableElement>(null);
  useEffect(() => {
    table.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }, [chosen]);
  const heading = (sort: string, title: string) => (
    <th class="number" aria-sort={sort === listed.sort ? "descending" : undefined}>
      <button class="link" onClick={() => (setParameter("sort", sort), setParameter("offset", null))}>
        {title}
      </button>
    </th>
  );
  return (
    <section class="panel groups">
      <header>
        <h2>{value ? counted(value.total, "group") : "Groups"}</h2>
        <ObjectSearch resets="offset" />
      </header>
      {!value ? (
        <Awaiting for={[listed]} />
      ) : !value.total ? (
        <p class="quiet">
          {listed.object
            ? "No group has such an object."
            : "No objects travelled together for long enough. Try a larger eps or a shorter min_duration."}
        </p>
      ) : (
        <div class="scrolls">
          <table class="ranking" ref={table}>
            <thead>
              <tr>
                <th>Group</th>
                {heading("size", "Size")}
                {heading("duration", "Duration")}
                {heading("length", `Length, ${unit}`)}
                <th>Members</th>
              </tr>
            </thead>
            <tbody>
              {value.groups.map(({ number, members, seconds, length }) => (
                <tr
                  key={number}
                  aria-selected={number === chosen}
                  onClick={() => choose(number === chosen ? null : number)}
                >
                  <td>
                    <button class="link" aria-label={`Group ${number}`}>
                      <Swatch colour={clusterColour(number)} /> {number}
                    </button>
                  </td>
                  <td class="number">{whole(members.length)}</td>
                  <td class="number">{duration(seconds)}</td>
                  <td class="number">{rounded(length)}</td>
                  <Members members={members} />
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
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
    </section>
  );
}
