// Some of the workloads as the plain loops that a user would write, with the same fixed shapes.
// Each takes its workload's inputs and then its results.
#include <math.h>
#include <stdint.h>
#include <string.h>

void saxpy_streaming(const float* a, const float* x, const float* y, const float* z,
                     float* restrict out) {
  for (int i = 0; i < 1 << 24; ++i) out[i] = (*a * x[i] + y[i]) * z[i] - 0.5f * x[i];
}

void gelu(const float* x, float* restrict out) {
  for (int i = 0; i < 512 * 3072; ++i) out[i] = 0.5f * x[i] * (1 + erff(x[i] * (float)M_SQRT1_2));
}

void adam(const float* param, const float* grad, const float* m, const float* v,
          const int32_t* step, float* restrict new_param, float* restrict new_m,
          float* restrict new_v) {
  const float m_scale = 1 / (1 - powf(0.9f, *step));
  const float v_scale = 1 / (1 - powf(0.999f, *step));
  for (int i = 0; i < 1 << 22; ++i) {
    new_m[i] = 0.9f * m[i] + 0.1f * grad[i];
    new_v[i] = 0.999f * v[i] + 0.001f * grad[i] * grad[i];
    const float direction = new_m[i] * m_scale / (sqrtf(new_v[i] * v_scale) + 1e-8f);
    new_param[i] = param[i] - 1e-3f * (direction + 0.01f * param[i]);
  }
}

void stencil_3d(const double (*u)[128][128], double (*restrict out)[128][128]) {
  for (int i = 0; i < 128; ++i) {
    for (int j = 0; j < 128; ++j) {
      memcpy(out[i][j], u[i][j], sizeof out[i][j]);
      if (i == 0 || i == 127 || j == 0 || j == 127) continue;
      for (int k = 1; k < 127; ++k) {
        const double around = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] +
                              u[i][j][k - 1] + u[i][j][k + 1];
        out[i][j][k] = 0.4 * u[i][j][k] + 0.1 * around;
      }
    }
  }
}

void softmax(const float (*x)[1024], float (*restrict out)[1024]) {
  for (int i = 0; i < 2048; ++i) {
    float largest = x[i][0];
    float sum = 0;
    for (int j = 1; j < 1024; ++j) largest = fmaxf(largest, x[i][j]);
    for (int j = 0; j < 1024; ++j) sum += out[i][j] = expf(x[i][j] - largest);
    for (int j = 0; j < 1024; ++j) out[i][j] /= sum;
  }
}

void layer_norm(const float (*x)[768], const float* gain, const float* shift,
                float (*restrict out)[768]) {
  for (int i = 0; i < 2048; ++i) {
    float sum = 0;
    float squares = 0;
    for (int j = 0; j < 768; ++j) sum += x[i][j];
    const float mean = sum / 768;
    for (int j = 0; j < 768; ++j) squares += (x[i][j] - mean) * (x[i][j] - mean);
    const float scale = 1 / sqrtf(squares / 768 + 1e-5f);
    for (int j = 0; j < 768; ++j) out[i][j] = (x[i][j] - mean) * scale * gain[j] + shift[j];
  }
}

void column_sum(const float (*x)[1000], float* restrict out) {
  memset(out, 0, 1000 * sizeof *out);
  for (int i = 0; i < 8192; ++i) {
    for (int j = 0; j < 1000; ++j) out[j] += x[i][j];
  }
}

void cumsum(const float (*x)[8192], float (*restrict out)[8192]) {
  for (int i = 0; i < 128; ++i) {
    float sum = 0;
    for (int j = 0; j < 8192; ++j) out[i][j] = sum += x[i][j];
  }
}

void nbody_forces(const float (*position)[3], const float* mass, float (*restrict force)[3]) {
  for (int i = 0; i < 2048; ++i) {
    float sum[3] = {0};
    for (int j = 0; j < 2048; ++j) {
      float d[3];
      for (int k = 0; k < 3; ++k) d[k] = position[j][k] - position[i][k];
      const float inverse = 1 / sqrtf(d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 1e-2f);
      for (int k = 0; k < 3; ++k) sum[k] += d[k] * (mass[j] * inverse * inverse * inverse);
    }
    for (int k = 0; k < 3; ++k) force[i][k] = mass[i] * sum[k];
  }
}

void transpose(const float (*x)[2048], float (*restrict out)[2048]) {
  for (int i = 0; i < 2048; ++i) {
    for (int j = 0; j < 2048; ++j) out[i][j] = x[j][i];
  }
}

void matmul_1024(const float (*a)[1024], const float (*b)[1024], float (*restrict out)[1024]) {
  for (int i = 0; i < 1024; ++i) {
    memset(out[i], 0, sizeof out[i]);
    for (int k = 0; k < 1024; ++k) {
      for (int j = 0; j < 1024; ++j) out[i][j] += a[i][k] * b[k][j];
    }
  }
}

void histogram(const float* x, int32_t* restrict counts) {
  memset(counts, 0, 256 * sizeof *counts);
  for (int i = 0; i < 1 << 21; ++i) {
    const int bin = (int)floorf(x[i] * 32) + 128;
    ++counts[bin < 0 ? 0 : bin > 255 ? 255 : bin];
  }
}
