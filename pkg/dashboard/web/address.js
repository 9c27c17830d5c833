// Each view has an address: "#/shop/web" for a release, and "#/?namespace=shop&text=web" for the list.

/** @typedef {{namespace: string, text: string}} Filter */

/** @param {{namespace: string, name: string}} deployment */
export const addressOf = ({ namespace, name }) => `#/${namespace}/${name}`;

/** @param {Filter} filter */
export function addressOfList(filter) {
  const query = String(new URLSearchParams(Object.entries(filter).filter(([, value]) => value)));
  return query ? `#/?${query}` : "#/";
}

/** The release that the present address names, if any. */
export function addressedRelease() {
  const [, namespace, name] = /^#\/([^/?]+)\/([^/?]+)/.exec(location.hash) ?? [];
  return namespace && name ? { namespace, name } : undefined;
}

/** @returns {Filter} */
export function addressedFilter() {
  const query = new URLSearchParams(location.hash.replace(/^[^?]*/, ""));
  return { namespace: query.get("namespace") ?? "", text: query.get("text") ?? "" };
}
