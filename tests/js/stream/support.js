export async function all(partials) {
  const values = [];
  for await (const value of partials) values.push(value);
  return values;
}
