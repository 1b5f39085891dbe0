// Finds the largest set of mutually compatible ligand-receptor contacts for each candidate molecule, by branch and
// bound over a 40-vertex graph. Only the bits below the diagonal of the adjacency matrix are used.
//! size 100 6000 500000
//! global (N+31)//32*32
//! group 32
//! out uchar N zero
//! out ulong N zero
//! in ulong 40*N random 0 1<<40
//! in uchar N random 30 41
//! value uint N
#define MAX_CONTACTS 40

kernel void run(global uchar *clique_size, global ulong *clique_set, global const ulong *compatible,
                global const uchar *num_contacts, uint num_ligands) {
  uint ligand = get_global_id(0);
  if (ligand >= num_ligands) return;
  global const ulong *adj = compatible + (size_t)ligand * MAX_CONTACTS;

  ulong candidates[MAX_CONTACTS + 1], chosen[MAX_CONTACTS + 1];
  ulong best_set = 0;
  int best = 0, depth = 0;
  candidates[0] = (1UL << num_contacts[ligand]) - 1;
  chosen[0] = 0;

  while (depth >= 0) {
    ulong rest = candidates[depth];
    if (depth + (int)popcount(rest) <= best) {
      depth--;
      continue;
    }
    int v = 63 - (int)clz(rest);
    rest ^= 1UL << v;
    candidates[depth] = rest;
    chosen[depth + 1] = chosen[depth] | 1UL << v;
    candidates[++depth] = rest & adj[v];
    if (depth > best) {
      best = depth;
      best_set = chosen[depth];
    }
  }
  clique_size[ligand] = best;
  clique_set[ligand] = best_set;
}
