/** A group's members, and the search for one. */
import { setParameter, useParameter } from "../../address";

export function Members({ members }: { members: string[] }) {
  const names = members.slice(0, 100).join(", ") + (members.length > 100 ? ", …" : "");
  return (
    <td class="members" title={names}>
      {names}
    </td>
  );
}

export function ObjectSearch({ resets }: { resets?: string }) {
  const [object, setObject] = useParameter("object");
  return (
    <input
      type="search"
      aria-label="Object"
      placeholder="Find an object"
      value={object ?? ""}
      onInput={(event) => {
        setObject(event.currentTarget.value);
        if (resets) setParameter(resets, null);
      }}
    />
  );
}
