// Counts the turns of nested loops, to catch a driver that ends loops early. Words 0 and 1 give the outer and the inner
// bound, and word 2 gets the count. The count passes through memory and a mask, word 3, so that no compiler can work
// it out.
@group(0) @binding(1) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(1)
fn main() {
  for (var outer = 0u; outer < words[0]; outer++) {
    for (var inner = 0u; inner < words[1]; inner++) {
      words[2] = (words[2] + 1u) & words[3];
    }
  }
}
