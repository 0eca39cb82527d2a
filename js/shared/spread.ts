export type Point = [x: number, y: number];

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const WIDEST_ARC = 1.6;

/**
 * Moves points that would hide each other `gap` apart. They fan out along their own circle, which keeps
 * the distance from the centre true; where it has no room, they huddle around their shared place.
 */
export function spread(points: Point[], gap: number): Point[] {
  const groups: number[][] = [];
  points.forEach(([x, y], index) => {
    const near = groups.find(([first]) => Math.hypot(points[first][0] - x, points[first][1] - y) < gap * 0.6);
    if (near) near.push(index);
    else groups.push([index]);
  });

  const placed = [...points];
  for (const group of groups.filter((members) => members.length > 1)) {
    const [x, y] = points[group[0]];
    const radius = Math.hypot(x, y);
    const fits = (group.length - 1) * gap <= radius * WIDEST_ARC;
    group.forEach((index, place) => {
      if (fits) {
        const angle = Math.atan2(y, x) + ((place - (group.length - 1) / 2) * gap) / radius;
        const own = Math.hypot(...points[index]);
        placed[index] = [own * Math.cos(angle), own * Math.sin(angle)];
      } else {
        const away = gap * 0.62 * Math.sqrt(place + 0.5);
        placed[index] = [
          x + away * Math.cos(place * GOLDEN_ANGLE),
          y + away * Math.sin(place * GOLDEN_ANGLE),
        ];
      }
    });
  }
  return placed;
}
