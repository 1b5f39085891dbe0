// Heat spreads over a plate whose rows are divided among MPI ranks. After each step, neighbours exchange their edge
// rows. The result is the same, bit for bit, for any number of ranks.
//   mpicxx -O2 stencil.cpp -o stencil -lOpenCL
//   runnel run -- mpirun -n 4 ./stencil [SIZE [STEPS [FILE]]]
#define CL_HPP_ENABLE_EXCEPTIONS
#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 300
#endif
#define OMPI_SKIP_MPICXX
#include <CL/opencl.hpp>
#include <mpi.h>

#include <cstdio>
#include <fstream>
#include <numeric>
#include <sstream>

namespace {

// Both buffers have a halo row above and below. Beyond the plate's edges it is always 0 degrees.
constexpr const char *source = R"(
kernel void spread(global const float *now, global float *next) {
  const int width = get_global_size(0), x = get_global_id(0), i = (get_global_id(1) + 1) * width + x;
  const float left = x > 0 ? now[i - 1] : 0.0f, right = x + 1 < width ? now[i + 1] : 0.0f;
  next[i] = now[i] + 0.2f * (left + right + now[i - width] + now[i + width] - 4.0f * now[i]);
}
)";

struct Job {
  int rank = 0, ranks = 1, size = 512, steps = 200;
  const char *file = nullptr;

  int first_row_of(int whose) const { return static_cast<long>(size) * whose / ranks; }
  int rows_of(int whose) const { return first_row_of(whose + 1) - first_row_of(whose); }
};

/// One rank's rows, on its default device.
class Strip {
public:
  explicit Strip(const Job &job)
      : job_(job), rows_(job.rows_of(job.rank)), spread_(cl::Program(source, true), "spread") {
    std::vector<float> start((rows_ + 2) * width());
    for (int y = 0; y < rows_; ++y)
      for (int x = 0; x < job.size; ++x) // Hot and cold squares.
        start[(y + 1) * width() + x] = (x / 24 + (job.first_row_of(job.rank) + y) / 24) % 2 ? 100.0f : 10.0f;
    now_ = cl::Buffer(start.begin(), start.end(), false);
    next_ = cl::Buffer(start.begin(), start.end(), false);
  }

  void step() {
    const int above = job_.rank > 0 ? job_.rank - 1 : MPI_PROC_NULL;
    const int below = job_.rank + 1 < job_.ranks ? job_.rank + 1 : MPI_PROC_NULL;
    shift(1, above, rows_ + 1, below);
    shift(rows_, below, 0, above);
    spread_(cl::EnqueueArgs(cl::NDRange(width(), rows_)), now_, next_);
    std::swap(now_, next_);
  }

  std::vector<float> read(int first_row, int rows) const {
    std::vector<float> values(rows * width());
    cl::enqueueReadBuffer(now_, CL_TRUE, first_row * row_bytes(), rows * row_bytes(), values.data());
    return values;
  }

private:
  size_t width() const { return job_.size; }
  size_t row_bytes() const { return width() * sizeof(float); }

  /// Sends an edge row one way, and fills the opposite halo from the other side.
  void shift(int edge, int to, int halo, int from) {
    std::vector<float> row = read(edge, 1);
    MPI_Sendrecv_replace(row.data(), job_.size, MPI_FLOAT, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (from != MPI_PROC_NULL) cl::enqueueWriteBuffer(now_, CL_TRUE, halo * row_bytes(), row_bytes(), row.data());
  }

  Job job_;
  int rows_;
  cl::KernelFunctor<cl::Buffer, cl::Buffer> spread_;
  cl::Buffer now_, next_;
};

/// The whole plate on rank 0, and nothing on the others.
std::vector<float> gather(const Job &job, const std::vector<float> &own) {
  std::vector<int> counts(job.ranks), starts(job.ranks);
  for (int rank = 0; rank < job.ranks; ++rank) {
    counts[rank] = job.rows_of(rank) * job.size;
    starts[rank] = job.first_row_of(rank) * job.size;
  }
  std::vector<float> plate(job.rank == 0 ? job.size * job.size : 0);
  MPI_Gatherv(own.data(), counts[job.rank], MPI_FLOAT, plate.data(), counts.data(), starts.data(), MPI_FLOAT, 0,
              MPI_COMM_WORLD);
  return plate;
}

void run(const Job &job) {
  const cl::Device device = cl::Device::getDefault();
  std::printf("rank %d: %d rows on %u compute units of %s\n", job.rank, job.rows_of(job.rank),
              device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(), device.getInfo<CL_DEVICE_NAME>().c_str());
  Strip strip(job);
  for (int step = 0; step < job.steps; ++step) strip.step();
  const std::vector<float> plate = gather(job, strip.read(1, job.rows_of(job.rank)));
  if (job.rank != 0) return;
  std::printf("mean temperature after %d steps: %.17g\n", job.steps,
              std::accumulate(plate.begin(), plate.end(), 0.0) / plate.size());
  if (job.file && !std::ofstream(job.file, std::ios::binary)
                       .write(reinterpret_cast<const char *>(plate.data()), plate.size() * sizeof(float))
                       .flush())
    throw std::runtime_error(std::string("cannot write ") + job.file);
}

bool parse(const char *word, int &number) {
  std::istringstream text(word);
  return text >> number && text.eof();
}

} // namespace

int main(int count, char **words) {
  int threading = 0;
  MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &threading); // The driver has threads, which never call MPI.
  try {
    Job job;
    MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
    if (count > 3) job.file = words[3];
    if (count > 4 || (count > 1 && !parse(words[1], job.size)) || (count > 2 && !parse(words[2], job.steps)) ||
        job.size < job.ranks || job.size > 32768 || job.steps < 0)
      throw std::runtime_error("usage: stencil [SIZE [STEPS [FILE]]], with SIZE from the number of ranks to 32768");
    run(job);
    return MPI_Finalize();
  } catch (const cl::Error &error) {
    std::fprintf(stderr, "%s failed with error %d\n", error.what(), error.err());
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
