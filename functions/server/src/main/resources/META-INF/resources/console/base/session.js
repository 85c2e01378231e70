// Whose key the page holds. The key is kept for this tab alone.
import { shared } from './shared.js';

const ITEM = 'ration-key';

export const storedKey = () => sessionStorage.getItem(ITEM);

/** The key's `name`, `role` and `routes`, once the server has told them. */
export const holder = shared(null);

/** Whether the server has turned the stored key down. */
export const keyRefused = shared(false);

export function signedIn(key, session) {
  sessionStorage.setItem(ITEM, key);
  holder.set(session);
  keyRefused.set(false);
}

export function signOut() {
  sessionStorage.removeItem(ITEM);
  location.reload();
}

/** Whether a route admits the key. This only decides what is offered: the server checks each call. */
export const may = (route) => holder.get().routes.includes(route);
