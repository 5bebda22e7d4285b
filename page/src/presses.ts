// What the reader has done with the pointer that the program has yet to see.

/** The values of `lusine.pointer`. */
export interface Pointing {
  down: boolean;
  row: number;
  position: number[];
}

/** It keeps every press and every release, and between them only the last move. */
export class Presses {
  /** Whether the pointer is down now, whatever the program has seen. */
  down = false;
  private readonly queue: { pointing: Pointing; move: boolean }[] = [];

  get waiting(): boolean {
    return this.queue.length > 0;
  }

  /** Whether a press or a release is waiting. */
  get pressing(): boolean {
    return this.queue.some(({ move }) => !move);
  }

  add(pointing: Pointing): void {
    const move = pointing.down === this.down;
    if (move && this.queue.at(-1)?.move) this.queue.pop();
    this.queue.push({ pointing, move });
    this.down = pointing.down;
  }

  next(): Pointing | undefined {
    return this.queue.shift()?.pointing;
  }

  /** Forgets them all, and gives the last. */
  skip(): Pointing | undefined {
    return this.queue.splice(0).at(-1)?.pointing;
  }
}
