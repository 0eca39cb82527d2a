export type Point = [x: number, y: number];

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const WIDEST_ARC = Math.PI;

/**
 * Moves points that would hide each other `gap` apart. They fan out along their own circle, which keeps
 * the distance from the centre true; where it has no room, they huddle around their shared place.
 */
export function spread(points: Point[], gap: number): Point[] {
  const overlap = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]) < gap * 0.6;
  const groups: number[][] = [];
  points.forEach((point, index) => {
    const near = groups.find(([first]) => overlap(points[first], point));
    if (near) near.push(index);
    else groups.push([index]);
  });

  const placed = [...points];
  for (const group of groups.filter((members) => members.length > 1)) {
    const [x, y] = points[group[0]];
    const radius = Math.hypot(x, y);
    const arc = group.map((index, place): Point => {
      const angle = Math.atan2(y, x) + ((place - (group.length - 1) / 2) * gap) / radius;
      const own = Math.hypot(...points[index]);
      return [own * Math.cos(angle), own * Math.sin(angle)];
    });
    const isClear = (at: Point) =>
      placed.every((other, index) => group.includes(index) || !overlap(at, other));
    const fits = (group.length - 1) * gap <= radius * WIDEST_ARC && arc.every(isClear);
    group.forEach((index, place) => {
      const [away, angle] = [gap * 0.62 * Math.sqrt(place + 0.5), place * GOLDEN_ANGLE];
      placed[index] = fits ? arc[place] : [x + away * Math.cos(angle), y + away * Math.sin(angle)];
    });
  }
  return placed;
}
