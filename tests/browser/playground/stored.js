// Reads and writes the playground's IndexedDB from a test.

/** Adds `values`, which is an object of values by key, and returns all that is stored in the same form. */
export const stored = (page, values = {}) =>
  page.evaluate(async (values) => {
    const result = (request) =>
      new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
      });
    const database = await result(indexedDB.open("llmend-playground"));
    const transaction = database.transaction("saved", "readwrite");
    const store = transaction.objectStore("saved");
    for (const [key, value] of Object.entries(values)) store.put(value, key);
    const committed = new Promise((resolve) => transaction.addEventListener("complete", resolve));
    const [keys, all] = await Promise.all([result(store.getAllKeys()), result(store.getAll()), committed]);
    database.close();
    return Object.fromEntries(keys.map((key, index) => [key, all[index]]));
  }, values);
