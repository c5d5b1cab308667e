// Keeps the work, file included, in this browser, so that it survives a reload.

const STORE = "work";
const CURRENT = "current";

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
function finished(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(new Error("This browser cannot store your work, so download it before you leave."));
  });
}

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @returns {Promise<IDBObjectStore>} */
async function store() {
  if (!database) {
    const opening = indexedDB.open("cantabile", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    database = finished(opening);
  }
  return (await database).transaction(STORE, "readwrite").objectStore(STORE);
}

/** @returns {Promise<Work | undefined>} */
export async function load() {
  return finished((await store()).get(CURRENT));
}

/**
 * @param {Work} work
 * @returns {Promise<void>}
 */
export async function save(work) {
  await finished((await store()).put(work, CURRENT));
}
