// The programs of bench/compiler as plain JavaScript on typed arrays.

export type Reals = Float32ArrayConstructor | Float64ArrayConstructor;

export interface Run {
  step(count: number): void;
  digest(): number;
}

const squares = (...columns: ArrayLike<number>[]): number =>
  columns.reduce((sum, column) => Array.from(column).reduce((more, value) => more + value * value, sum), 0);

function repeated(step: () => void): Run["step"] {
  return (count) => {
    for (let i = 0; i < count; i++) step();
  };
}

function chain(size: number, Reals: Reals): Run {
  const [stiffness, dt] = [9, 0.01];
  // With a wall at each end.
  const x = new Reals(size + 2);
  const velocity = Reals.from({ length: size }, (_, i) => (i % 11) - 5);
  const acceleration = new Reals(size);
  const step = (): void => {
    for (let i = 0; i < size; i++) x[i + 1] += dt * (velocity[i] += 0.5 * dt * acceleration[i]);
    for (let i = 0; i < size; i++) {
      const now = stiffness * (x[i] + x[i + 2] - 2 * x[i + 1]);
      acceleration[i] = now;
      velocity[i] += 0.5 * dt * now;
    }
  };
  return { step: repeated(step), digest: () => squares(velocity) };
}

function plate(size: number, Reals: Reals): Run {
  const rate = 0.12;
  const patch = (_: unknown, i: number): number => (Math.floor((i % size) / 12) + Math.floor(i / size / 10)) % 3;
  let fields = [Reals.from({ length: size * size }, patch), new Reals(size * size)];
  const step = (): void => {
    const [now, next] = fields;
    for (let y = 0; y < size; y++) {
      const line = y * size;
      const [below, above] = [y > 0 ? line - size : line, y < size - 1 ? line + size : line];
      let left = now[line];
      let own = left;
      for (let x = 0; x < size; x++) {
        const right = x < size - 1 ? now[line + x + 1] : own;
        next[line + x] = own + rate * (left + right + now[below + x] + now[above + x] - 4 * own);
        left = own;
        own = right;
      }
    }
    fields = [next, now];
  };
  return { step: repeated(step), digest: () => squares(fields[0]) };
}

function gravity(size: number, Reals: Reals): Run {
  const [softening, dt] = [0.4, 1e-5];
  const column = (of: (i: number) => number): Float32Array | Float64Array =>
    Reals.from({ length: size }, (_, i) => of(i));
  const x = column((i) => Math.sqrt(i + 1) * Math.cos(i));
  const y = column((i) => Math.sqrt(i + 1) * Math.sin(i));
  const z = column((i) => i % 5);
  const gm = column((i) => (1 + (i % 4)) * 0.01);
  const [vx, vy, vz] = [new Reals(size), new Reals(size), new Reals(size)];
  const step = (): void => {
    for (let i = 0; i < size; i++) {
      const [ownX, ownY, ownZ] = [x[i], y[i], z[i]];
      let [ax, ay, az] = [0, 0, 0];
      for (let k = 0; k < size; k++) {
        const dx = x[k] - ownX;
        const dy = y[k] - ownY;
        const dz = z[k] - ownZ;
        const square = softening * softening + dx * dx + dy * dy + dz * dz;
        const pull = gm[k] / (square * Math.sqrt(square));
        ax += pull * dx;
        ay += pull * dy;
        az += pull * dz;
      }
      vx[i] += dt * ax;
      vy[i] += dt * ay;
      vz[i] += dt * az;
    }
    for (let i = 0; i < size; i++) {
      x[i] += dt * vx[i];
      y[i] += dt * vy[i];
      z[i] += dt * vz[i];
    }
  };
  return { step: repeated(step), digest: () => squares(vx, vy, vz) };
}

export const twins = { chain, plate, gravity };
