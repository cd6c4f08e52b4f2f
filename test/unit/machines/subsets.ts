/** Every object that has some of these fields, none and all included. */
export function subsets(fields) {
  return Object.entries(fields).reduce(
    (sets, [name, value]) => [...sets, ...sets.map((set) => ({ ...set, [name]: value }))],
    [{}],
  );
}
