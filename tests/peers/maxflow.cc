// Times libmaxflow (Debian's libmaxflow-dev) on the grids of "gopherscope bench graphcut": the solve alone, in ms.
// That library is GPL. This is a program of its own, and no part of gopherscope.
//
//   c++ -O2 maxflow.cc -I/usr/include/maxflow-3.0 -lmaxflow -o maxflow && ./maxflow > maxflow.json
#include <maxflow.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <vector>

static uint32_t mix(uint32_t i) {
  i *= 2654435761u;
  i = (i ^ i >> 15) * 2246822519u;
  return i ^ i >> 13;
}

// sides has the fastest axis first.
static double solveOnce(const std::vector<int> &sides) {
  int n = 1, radius = *std::min_element(sides.begin(), sides.end()) / 3;
  for (int side : sides) n *= side;
  maxflow::Graph<int, int, int> graph(n, n * sides.size());
  graph.add_node(n);
  for (int i = 0; i < n; i++) {
    int distance = 0, step = 1, j = 0;
    for (int side : sides) {
      int at = i / step % side, cost = 1 + mix(i + ++j * n) % 60;
      distance += (at - side / 2) * (at - side / 2);
      if (at + 1 < side) graph.add_edge(i, i + step, cost, cost);
      step *= side;
    }
    int t = (distance <= radius * radius ? 20 : -20) + int(mix(i) % 201) - 100;
    graph.add_tweights(i, std::max(t, 0), std::max(-t, 0));
  }
  auto start = std::chrono::steady_clock::now();
  int flow = graph.maxflow();
  std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  fprintf(stderr, "libmaxflow: %d nodes, flow %d\n", n, flow);
  return took.count();
}

int main() {
  std::vector<double> times;
  for (int i = 0; i < 5; i++) times.push_back(solveOnce({640, 512}));
  std::sort(times.begin(), times.end());
  printf("{\"graphcut\": {\"640x512\": %.3f, \"256^3\": %.1f}}\n", times[2], solveOnce({256, 256, 256}));
}
