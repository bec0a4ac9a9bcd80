// Each generator of rocRAND's library, against published vectors and the same arithmetic on the host.
#include "check.h"

#define FQUALIFIERS __forceinline__ __host__ __device__
#include <rocrand/rocrand.h>
#include <rocrand/rocrand_kernel.h>
#include <rocrand/rocrand_mtgp32_11213.h>
#include <rocrand/rocrand_sobol32_precomputed.h>
#include <rocrand/rocrand_sobol64_precomputed.h>

#define RAND(call) MUST((call) == ROCRAND_STATUS_SUCCESS ? hipSuccess : hipErrorUnknown)

const u64 seed = 0x123456789abcdef;

struct Generator {
  rocrand_generator handle;
  Generator(rocrand_rng_type type, u64 seed) {
    RAND(rocrand_create_generator(&handle, type));
    if (type < ROCRAND_RNG_QUASI_DEFAULT) RAND(rocrand_set_seed(handle, seed));
  }
  ~Generator() { rocrand_destroy_generator(handle); }
  template <class T, class... Parameters>
  vector<T> draw(rocrand_status (*generate)(rocrand_generator, T *, size_t, Parameters...), size_t count, Parameters... parameters) {
    Buffer<T> out(count);
    RAND(generate(handle, out.data, count, parameters...));
    return out.read();
  }
};

__global__ void philox_block(u32 *out, u64 key, u64 counter_low, u64 counter_high) {
  rocrand_state_philox4x32_10 state;
  rocrand_init(key, counter_high, 0, &state);
  // A step of the counter is four numbers, and no skip may come close to 2^64.
  for (int i = 0; i < 4; i++) skipahead(counter_low & ~3ull, &state);
  skipahead(4 * (counter_low & 3), &state);
  for (int i = 0; i < 4; i++) out[i] = rocrand(&state);
}

// The known answers of Random123, by Salmon, Moraes, Dror and Shaw, for philox4x32 with 10 rounds.
CASE(philox_gives_its_published_vectors) {
  vector<u32> of_zeros{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
  expect_equal(Generator(ROCRAND_RNG_PSEUDO_PHILOX4_32_10, 0).draw(rocrand_generate, 4), of_zeros, "library");
  auto block = [](u64 key, u64 low, u64 high) {
    Buffer<u32> out(4);
    philox_block<<<1, 1>>>(out.data, key, low, high);
    return out.read();
  };
  expect_equal(block(0, 0, 0), of_zeros, "zeros");
  expect_equal(block(-1, -1, -1), {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}, "ones");
  expect_equal(block(0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e),
               {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}, "digits of pi");
}

CASE(philox) {
  rocrand_state_philox4x32_10 state;
  rocrand_init(seed, 0, 0, &state);
  auto got = Generator(ROCRAND_RNG_PSEUDO_PHILOX4_32_10, seed).draw(rocrand_generate, 100003);
  expect_equal(got, tabulate(got.size(), [&](int) { return rocrand(&state); }));
}

// The library runs this many subsequences side by side. Starting one is slow, so a sample is checked.
template <class State> void expect_interleaved(rocrand_rng_type type) {
  const size_t subsequences = 512 * 256;
  vector<u32> all = Generator(type, seed).draw(rocrand_generate, 3 * subsequences), got, want;
  for (size_t subsequence = 0; subsequence < subsequences; subsequence += 61) {
    State state;
    rocrand_init(seed, subsequence, 0, &state);
    for (int i = 0; i < 3; i++) got.push_back(all[i * subsequences + subsequence]), want.push_back(rocrand(&state));
  }
  expect_equal(got, want);
}

CASE(xorwow) { expect_interleaved<rocrand_state_xorwow>(ROCRAND_RNG_PSEUDO_XORWOW); }
CASE(mrg32k3a) { expect_interleaved<rocrand_state_mrg32k3a>(ROCRAND_RNG_PSEUDO_MRG32K3A); }

// The recursion of Saito and Matsumoto. Each of 512 parameter sets gives 256 numbers in its turn.
CASE(mtgp32) {
  const int sets = 512, turn = 256, turns = 3, degree = 351;
  vector<u32> want(sets * turn * turns);
  for (int set = 0; set < sets; set++) {
    const auto &p = mtgp32dc_params_fast_11213[set];
    vector<u32> x(degree + turn * turns);
    rocrand_device::rocrand_mtgp32_init_state(x.data(), &p, u32(seed ^ seed >> 32) + set + 1);
    for (int i = 0; i < turn * turns; i++) {
      u32 mixed = (x[i] & p.mask) ^ x[i + 1], older = x[i + p.pos - 1];
      mixed ^= mixed << p.sh1 ^ x[i + p.pos] >> p.sh2;
      x[i + degree] = mixed ^ p.tbl[mixed & 15];
      u32 tempering = p.tmp_tbl[(older ^ older >> 8 ^ older >> 16 ^ older >> 24) & 15];
      want[(i / turn * sets + set) * turn + i % turn] = x[i + degree] ^ tempering;
    }
  }
  expect_equal(Generator(ROCRAND_RNG_PSEUDO_MTGP32, seed).draw(rocrand_generate, want.size()), want);
}

// Point n is the sum, without carries, of the directions that the bits of n's Gray code pick.
template <class Word> Word sobol_point(const Word *directions, int dimension, u32 n) {
  Word point = 0;
  for (int bit = 0; bit < 32; bit++)
    if ((n ^ n >> 1) >> bit & 1) point ^= directions[dimension * 8 * sizeof(Word) + bit];
  return point;
}

CASE(sobol32) {
  Generator generator(ROCRAND_RNG_QUASI_SOBOL32, 0);
  RAND(rocrand_set_quasi_random_generator_dimensions(generator.handle, 7));
  RAND(rocrand_set_offset(generator.handle, 1000));
  expect_equal(generator.draw(rocrand_generate, 7 * 5000), tabulate(7 * 5000, [](int i) {
    return sobol_point(h_sobol32_direction_vectors, i / 5000, 1000 + i % 5000);
  }));
}

CASE(sobol64) {
  Generator generator(ROCRAND_RNG_QUASI_SOBOL64, 0);
  RAND(rocrand_set_quasi_random_generator_dimensions(generator.handle, 7));
  expect_equal(generator.draw(rocrand_generate_uniform_double, 7 * 5000), tabulate(7 * 5000, [](int i) {
    return rocrand_device::detail::uniform_distribution_double(sobol_point(h_sobol64_direction_vectors, i / 5000, i % 5000));
  }));
}

// Wants the mean and the variance within five standard errors. `kurtosis` sets that of the variance.
template <class T> void expect_moments(const vector<T> &values, double mean, double variance, double kurtosis, const std::string &what) {
  double n = values.size(), sum = 0, squares = 0;
  for (double value : values) sum += value, squares += (value - mean) * (value - mean);
  if (!(std::fabs(sum / n - mean) < 5 * std::sqrt(variance / n))) report_difference(0, sum / n, mean, what + " mean");
  if (!(std::fabs(squares / n - variance) < 5 * variance * std::sqrt((kurtosis - 1) / n)))
    report_difference(0, squares / n, variance, what + " variance");
}

CASE(distributions) {
  for (auto type : {ROCRAND_RNG_PSEUDO_XORWOW, ROCRAND_RNG_PSEUDO_MRG32K3A, ROCRAND_RNG_PSEUDO_MTGP32,
                    ROCRAND_RNG_PSEUDO_PHILOX4_32_10, ROCRAND_RNG_QUASI_SOBOL32, ROCRAND_RNG_QUASI_SOBOL64}) {
    Generator generator(type, seed);
    const size_t count = 1 << 16;
    std::string name = std::to_string(type);
    expect_moments(generator.draw(rocrand_generate_uniform_double, count), .5, 1. / 12, 1.8, name + " uniform double");
    expect_moments(generator.draw(rocrand_generate_normal_double, count, 2., 3.), 2, 9, 3, name + " normal double");
    auto halves = generator.draw(rocrand_generate_uniform_half, count);
    expect_moments(tabulate(count, [&](int i) { return float(same_bits<_Float16>(halves[i])); }), .5, 1. / 12, 1.8, name + " half");
    expect_moments(generator.draw(rocrand_generate_poisson, count, 20.), 20, 20, 3.05, name + " Poisson");
    if (type == ROCRAND_RNG_QUASI_SOBOL64) {
      // rocRAND 5.3 makes a float of a point's low word, which is zero for the first 2^32 points.
      expect_equal(generator.draw(rocrand_generate_uniform, count), vector<float>(count, 0x1p-32f), name);
      continue;
    }
    expect_moments(generator.draw(rocrand_generate_uniform, count), .5, 1. / 12, 1.8, name + " uniform");
    expect_moments(generator.draw(rocrand_generate_normal, count, 2.f, 3.f), 2, 9, 3, name + " normal");
    auto powers = generator.draw(rocrand_generate_log_normal, count, 1.f, .5f);
    expect_moments(tabulate(count, [&](int i) { return std::log(powers[i]); }), 1, .25, 3, name + " log-normal");
  }
}
