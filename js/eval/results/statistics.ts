import erfc from "@stdlib/math-base-special-erfc";
import { quantileSorted } from "d3-array";
import { randomLcg } from "d3-random";

export type Interval = [low: number, high: number];

const Z = 1.96;
const LARGEST_EXACT = 25;
const RESAMPLES = 2000;

/** Wilson's 95% interval, which assumes that runs are independent. */
export function wilson(successes: number, trials: number): Interval {
  const [centre, scale] = [successes + (Z * Z) / 2, trials + Z * Z];
  const spread = Z * Math.sqrt((successes * (trials - successes)) / trials + (Z * Z) / 4);
  return [Math.max(0, (centre - spread) / scale), Math.min(1, (centre + spread) / scale)];
}

/** The two-sided p-value, from the counts of pairs that only one side got right. */
export function mcnemar(b: number, c: number): number {
  const pairs = b + c;
  if (pairs > LARGEST_EXACT) return erfc(Math.abs(Math.abs(b - c) - 1) / Math.sqrt(2 * pairs));
  let tail = 0;
  for (let k = 0, ways = 1; k <= Math.min(b, c); k += 1, ways *= (pairs - k + 1) / k) tail += ways;
  return Math.min(1, (2 * tail) / 2 ** pairs);
}

/** Holm's correction of a family of p-values, in the order given. */
export function holm(values: readonly number[]): number[] {
  const adjusted = [...values];
  let floor = 0;
  for (const [rank, [index, p]] of [...values.entries()].sort((a, b) => a[1] - b[1]).entries()) {
    floor = Math.max(floor, Math.min(1, (values.length - rank) * p));
    adjusted[index] = floor;
  }
  return adjusted;
}

/** The 95% percentile bootstrap of a ratio of sums, which draws whole clusters. It needs at least two. */
export function resampled(clusters: readonly (readonly [part: number, whole: number])[]): Interval | null {
  if (clusters.length < 2) return null;
  const random = randomLcg(0.5);
  const ratios = new Float64Array(RESAMPLES).map(() => {
    let [part, whole] = [0, 0];
    for (let draw = 0; draw < clusters.length; draw += 1) {
      const cluster = clusters[Math.floor(random() * clusters.length)] as (typeof clusters)[number];
      part += cluster[0];
      whole += cluster[1];
    }
    return part / whole;
  });
  const sorted = Array.from(ratios.sort());
  return [quantileSorted(sorted, 0.025), quantileSorted(sorted, 0.975)] as Interval;
}
