// What both views share. Text from a shader or the server only ever becomes textContent.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} tag @param {string | number} text */
export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: String(text), className });
}

/**
 * Calls the API, and throws what a problem reply says.
 * @param {string} route @param {object} [body] @returns {Promise<any>}
 */
export async function call(route, body) {
  const token = field("token").value;
  const response = await fetch(route, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json", ...(token ? { Authorization: `Bearer ${token}` } : {}) },
    body: body && JSON.stringify(body),
  });
  if (response.status === 401) byId("token-field").hidden = false;
  const reply = await response.json();
  if (!response.ok && response.status !== 422) throw new Error(reply.detail);
  return reply;
}
