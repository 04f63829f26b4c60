// What the page's parts share. Text only ever enters the page as text nodes, so a post cannot become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function request(path, options) {
  const response = await fetch(path, options).catch(() => Promise.reject(new Error("The service does not answer.")));
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

export async function json(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(path, options)).json();
}

// Runs `work` one call at a time, and once more if it was called meanwhile, so the last input always wins.
export function latest(work) {
  let running = false, again = false;
  return async () => {
    again = true;
    if (running) return;
    running = true;
    try {
      while (again) { again = false; await work(); }
    } finally {
      running = false;
    }
  };
}
