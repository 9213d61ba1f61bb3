/** What the signed-in token may do. The server checks every request; the pages only leave out what it would refuse. */
import type { Schemas } from "./requests";

export type Role = Schemas["Identity"]["role"];

const held = document.querySelector("main")!.dataset.roles!.split(" ");

export const may = (role: Role) => held.includes(role);
