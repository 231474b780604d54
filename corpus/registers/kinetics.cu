// The production rates of a small hydrocarbon mechanism, as a generator writes them: straight code on scalars. The reactions
// balance, but their coefficients are made up. Every species has a concentration, an equilibrium factor and a rate live at once.
constexpr int N_SPECIES = 27;

static __device__ double arrhenius(double log_a, double beta, double activation, double log_t, double inverse_t)
{
    return exp(log_a + beta * log_t - activation * inverse_t);
}

static __global__ void __launch_bounds__(128, 4)
production_rates(const double *__restrict__ temperature, const double *__restrict__ moles, double *__restrict__ rates, int n)
{
    const int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point >= n)
        return;
    const double t = fmax(temperature[point], 300.0), log_t = log(t), inverse_t = 1.0 / t;
    double k, q;

    // Concentrations.
    const double c_H2 = fmax(moles[point], 0.0);
    const double c_H = fmax(moles[n + point], 0.0);
    const double c_O = fmax(moles[2 * n + point], 0.0);
    const double c_O2 = fmax(moles[3 * n + point], 0.0);
    const double c_OH = fmax(moles[4 * n + point], 0.0);
    const double c_H2O = fmax(moles[5 * n + point], 0.0);
    const double c_HO2 = fmax(moles[6 * n + point], 0.0);
    const double c_H2O2 = fmax(moles[7 * n + point], 0.0);
    const double c_C = fmax(moles[8 * n + point], 0.0);
    const double c_CH = fmax(moles[9 * n + point], 0.0);
    const double c_CH2 = fmax(moles[10 * n + point], 0.0);
    const double c_CH3 = fmax(moles[11 * n + point], 0.0);
    const double c_CH4 = fmax(moles[12 * n + point], 0.0);
    const double c_CO = fmax(moles[13 * n + point], 0.0);
    const double c_CO2 = fmax(moles[14 * n + point], 0.0);
    const double c_HCO = fmax(moles[15 * n + point], 0.0);
    const double c_CH2O = fmax(moles[16 * n + point], 0.0);
    const double c_CH3O = fmax(moles[17 * n + point], 0.0);
    const double c_CH3OH = fmax(moles[18 * n + point], 0.0);
    const double c_C2H = fmax(moles[19 * n + point], 0.0);
    const double c_C2H2 = fmax(moles[20 * n + point], 0.0);
    const double c_C2H3 = fmax(moles[21 * n + point], 0.0);
    const double c_C2H4 = fmax(moles[22 * n + point], 0.0);
    const double c_C2H5 = fmax(moles[23 * n + point], 0.0);
    const double c_C2H6 = fmax(moles[24 * n + point], 0.0);
    const double c_HCCO = fmax(moles[25 * n + point], 0.0);
    const double c_CH2CO = fmax(moles[26 * n + point], 0.0);

    // exp(G / RT)
    const double g_H2 = exp(269.2 * inverse_t - 0.139 * log_t + 2.802);
    const double g_H = exp(808.5 * inverse_t - 0.370 * log_t + 1.673);
    const double g_O = exp(557.6 * inverse_t - 0.484 * log_t + 1.240);
    const double g_O2 = exp(435.7 * inverse_t - 0.187 * log_t + 2.705);
    const double g_OH = exp(-412.9 * inverse_t - 0.415 * log_t + 1.102);
    const double g_H2O = exp(823.6 * inverse_t - 0.226 * log_t + 3.509);
    const double g_HO2 = exp(134.7 * inverse_t - 0.445 * log_t + 2.020);
    const double g_H2O2 = exp(590.3 * inverse_t - 0.134 * log_t + 2.858);
    const double g_C = exp(161.1 * inverse_t - 0.269 * log_t + 2.555);
    const double g_CH = exp(629.9 * inverse_t - 0.286 * log_t + 2.903);
    const double g_CH2 = exp(-377.3 * inverse_t - 0.327 * log_t + 1.107);
    const double g_CH3 = exp(-156.1 * inverse_t - 0.180 * log_t + 2.432);
    const double g_CH4 = exp(598.6 * inverse_t - 0.349 * log_t + 2.530);
    const double g_CO = exp(106.0 * inverse_t - 0.494 * log_t + 3.152);
    const double g_CO2 = exp(-841.8 * inverse_t - 0.283 * log_t + 3.260);
    const double g_HCO = exp(446.4 * inverse_t - 0.485 * log_t + 2.632);
    const double g_CH2O = exp(701.5 * inverse_t - 0.445 * log_t + 3.574);
    const double g_CH3O = exp(847.7 * inverse_t - 0.148 * log_t + 1.734);
    const double g_CH3OH = exp(-836.7 * inverse_t - 0.421 * log_t + 2.537);
    const double g_C2H = exp(-542.8 * inverse_t - 0.453 * log_t + 2.290);
    const double g_C2H2 = exp(-811.2 * inverse_t - 0.292 * log_t + 1.362);
    const double g_C2H3 = exp(5.7 * inverse_t - 0.196 * log_t + 1.060);
    const double g_C2H4 = exp(66.6 * inverse_t - 0.121 * log_t + 3.739);
    const double g_C2H5 = exp(-695.5 * inverse_t - 0.150 * log_t + 3.916);
    const double g_C2H6 = exp(73.8 * inverse_t - 0.425 * log_t + 1.184);
    const double g_HCCO = exp(-502.6 * inverse_t - 0.149 * log_t + 3.663);
    const double g_CH2CO = exp(-685.4 * inverse_t - 0.196 * log_t + 1.821);

    double w_H2 = 0, w_H = 0, w_O = 0, w_O2 = 0, w_OH = 0, w_H2O = 0, w_HO2 = 0, w_H2O2 = 0, w_C = 0;
    double w_CH = 0, w_CH2 = 0, w_CH3 = 0, w_CH4 = 0, w_CO = 0, w_CO2 = 0, w_HCO = 0, w_CH2O = 0, w_CH3O = 0;
    double w_CH3OH = 0, w_C2H = 0, w_C2H2 = 0, w_C2H3 = 0, w_C2H4 = 0, w_C2H5 = 0, w_C2H6 = 0, w_HCCO = 0, w_CH2CO = 0;

    // HCO + H <=> CO + H2
    k = arrhenius(5.45, 0.13, 230.0, log_t, inverse_t);
    q = k * c_HCO * c_H - k * c_CO * c_H2 * (g_CO * g_H2 / (g_HCO * g_H));
    w_HCO -= q; w_H -= q; w_CO += q; w_H2 += q;

    // CH2CO + C2H <=> HCCO + C2H2
    k = arrhenius(3.44, 0.57, 2240.0, log_t, inverse_t);
    q = k * c_CH2CO * c_C2H - k * c_HCCO * c_C2H2 * (g_HCCO * g_C2H2 / (g_CH2CO * g_C2H));
    w_CH2CO -= q; w_C2H -= q; w_HCCO += q; w_C2H2 += q;

    // CH3 + H <=> CH2 + H2
    k = arrhenius(1.25, 0.27, 1570.0, log_t, inverse_t);
    q = k * c_CH3 * c_H - k * c_CH2 * c_H2 * (g_CH2 * g_H2 / (g_CH3 * g_H));
    w_CH3 -= q; w_H -= q; w_CH2 += q; w_H2 += q;

    // C2H3 + CH2 <=> C2H2 + CH3
    k = arrhenius(4.09, 0.52, 460.0, log_t, inverse_t);
    q = k * c_C2H3 * c_CH2 - k * c_C2H2 * c_CH3 * (g_C2H2 * g_CH3 / (g_C2H3 * g_CH2));
    w_C2H3 -= q; w_CH2 -= q; w_C2H2 += q; w_CH3 += q;

    // CH3O + OH <=> CH2O + H2O
    k = arrhenius(3.36, 0.78, 200.0, log_t, inverse_t);
    q = k * c_CH3O * c_OH - k * c_CH2O * c_H2O * (g_CH2O * g_H2O / (g_CH3O * g_OH));
    w_CH3O -= q; w_OH -= q; w_CH2O += q; w_H2O += q;

    // C2H2 + O <=> HCCO + H
    k = arrhenius(5.29, 0.78, 430.0, log_t, inverse_t);
    q = k * c_C2H2 * c_O - k * c_HCCO * c_H * (g_HCCO * g_H / (g_C2H2 * g_O));
    w_C2H2 -= q; w_O -= q; w_HCCO += q; w_H += q;

    // C2H5 + O2 <=> C2H4 + HO2
    k = arrhenius(1.62, 0.07, 360.0, log_t, inverse_t);
    q = k * c_C2H5 * c_O2 - k * c_C2H4 * c_HO2 * (g_C2H4 * g_HO2 / (g_C2H5 * g_O2));
    w_C2H5 -= q; w_O2 -= q; w_C2H4 += q; w_HO2 += q;

    // C2H6 + CH2 <=> C2H5 + CH3
    k = arrhenius(5.27, 0.09, 2770.0, log_t, inverse_t);
    q = k * c_C2H6 * c_CH2 - k * c_C2H5 * c_CH3 * (g_C2H5 * g_CH3 / (g_C2H6 * g_CH2));
    w_C2H6 -= q; w_CH2 -= q; w_C2H5 += q; w_CH3 += q;

    // C2H3 + CH <=> C2H2 + CH2
    k = arrhenius(3.45, 0.16, 560.0, log_t, inverse_t);
    q = k * c_C2H3 * c_CH - k * c_C2H2 * c_CH2 * (g_C2H2 * g_CH2 / (g_C2H3 * g_CH));
    w_C2H3 -= q; w_CH -= q; w_C2H2 += q; w_CH2 += q;

    // H2O2 + H <=> HO2 + H2
    k = arrhenius(2.76, 0.65, 3200.0, log_t, inverse_t);
    q = k * c_H2O2 * c_H - k * c_HO2 * c_H2 * (g_HO2 * g_H2 / (g_H2O2 * g_H));
    w_H2O2 -= q; w_H -= q; w_HO2 += q; w_H2 += q;

    // C2H2 + CO <=> C2H + HCO
    k = arrhenius(2.52, 0.26, 1880.0, log_t, inverse_t);
    q = k * c_C2H2 * c_CO - k * c_C2H * c_HCO * (g_C2H * g_HCO / (g_C2H2 * g_CO));
    w_C2H2 -= q; w_CO -= q; w_C2H += q; w_HCO += q;

    // C2H4 + CO <=> C2H3 + HCO
    k = arrhenius(3.14, 0.13, 210.0, log_t, inverse_t);
    q = k * c_C2H4 * c_CO - k * c_C2H3 * c_HCO * (g_C2H3 * g_HCO / (g_C2H4 * g_CO));
    w_C2H4 -= q; w_CO -= q; w_C2H3 += q; w_HCO += q;

    // C2H6 + CH2O <=> C2H5 + CH3O
    k = arrhenius(4.58, 0.38, 600.0, log_t, inverse_t);
    q = k * c_C2H6 * c_CH2O - k * c_C2H5 * c_CH3O * (g_C2H5 * g_CH3O / (g_C2H6 * g_CH2O));
    w_C2H6 -= q; w_CH2O -= q; w_C2H5 += q; w_CH3O += q;

    // CH2CO + OH <=> HCCO + H2O
    k = arrhenius(3.83, 0.04, 2550.0, log_t, inverse_t);
    q = k * c_CH2CO * c_OH - k * c_HCCO * c_H2O * (g_HCCO * g_H2O / (g_CH2CO * g_OH));
    w_CH2CO -= q; w_OH -= q; w_HCCO += q; w_H2O += q;

    // C2H5 + O <=> C2H4 + OH
    k = arrhenius(4.02, 0.78, 2140.0, log_t, inverse_t);
    q = k * c_C2H5 * c_O - k * c_C2H4 * c_OH * (g_C2H4 * g_OH / (g_C2H5 * g_O));
    w_C2H5 -= q; w_O -= q; w_C2H4 += q; w_OH += q;

    // C2H2 + C <=> C2H + CH
    k = arrhenius(4.18, 0.04, 2400.0, log_t, inverse_t);
    q = k * c_C2H2 * c_C - k * c_C2H * c_CH * (g_C2H * g_CH / (g_C2H2 * g_C));
    w_C2H2 -= q; w_C -= q; w_C2H += q; w_CH += q;

    // CH2O + OH <=> HCO + H2O
    k = arrhenius(1.27, 0.63, 3790.0, log_t, inverse_t);
    q = k * c_CH2O * c_OH - k * c_HCO * c_H2O * (g_HCO * g_H2O / (g_CH2O * g_OH));
    w_CH2O -= q; w_OH -= q; w_HCO += q; w_H2O += q;

    // C2H2 + CH3 <=> C2H + CH4
    k = arrhenius(2.57, 0.95, 2340.0, log_t, inverse_t);
    q = k * c_C2H2 * c_CH3 - k * c_C2H * c_CH4 * (g_C2H * g_CH4 / (g_C2H2 * g_CH3));
    w_C2H2 -= q; w_CH3 -= q; w_C2H += q; w_CH4 += q;

    // C2H2 + O <=> C2H + OH
    k = arrhenius(3.30, 0.25, 2940.0, log_t, inverse_t);
    q = k * c_C2H2 * c_O - k * c_C2H * c_OH * (g_C2H * g_OH / (g_C2H2 * g_O));
    w_C2H2 -= q; w_O -= q; w_C2H += q; w_OH += q;

    // HCO + O <=> CO2 + H
    k = arrhenius(2.35, 0.59, 2370.0, log_t, inverse_t);
    q = k * c_HCO * c_O - k * c_CO2 * c_H * (g_CO2 * g_H / (g_HCO * g_O));
    w_HCO -= q; w_O -= q; w_CO2 += q; w_H += q;

    // CH3OH + CH3 <=> CH3O + CH4
    k = arrhenius(2.12, 0.13, 340.0, log_t, inverse_t);
    q = k * c_CH3OH * c_CH3 - k * c_CH3O * c_CH4 * (g_CH3O * g_CH4 / (g_CH3OH * g_CH3));
    w_CH3OH -= q; w_CH3 -= q; w_CH3O += q; w_CH4 += q;

    // CH2O + CH2 <=> HCO + CH3
    k = arrhenius(5.68, 0.37, 3060.0, log_t, inverse_t);
    q = k * c_CH2O * c_CH2 - k * c_HCO * c_CH3 * (g_HCO * g_CH3 / (g_CH2O * g_CH2));
    w_CH2O -= q; w_CH2 -= q; w_HCO += q; w_CH3 += q;

    // CH4 + HO2 <=> CH3 + H2O2
    k = arrhenius(4.95, 0.26, 2570.0, log_t, inverse_t);
    q = k * c_CH4 * c_HO2 - k * c_CH3 * c_H2O2 * (g_CH3 * g_H2O2 / (g_CH4 * g_HO2));
    w_CH4 -= q; w_HO2 -= q; w_CH3 += q; w_H2O2 += q;

    // CH2CO + C2H5 <=> HCCO + C2H6
    k = arrhenius(4.45, 0.94, 3940.0, log_t, inverse_t);
    q = k * c_CH2CO * c_C2H5 - k * c_HCCO * c_C2H6 * (g_HCCO * g_C2H6 / (g_CH2CO * g_C2H5));
    w_CH2CO -= q; w_C2H5 -= q; w_HCCO += q; w_C2H6 += q;

    // C2H3 + C <=> C2H2 + CH
    k = arrhenius(4.31, 0.89, 2120.0, log_t, inverse_t);
    q = k * c_C2H3 * c_C - k * c_C2H2 * c_CH * (g_C2H2 * g_CH / (g_C2H3 * g_C));
    w_C2H3 -= q; w_C -= q; w_C2H2 += q; w_CH += q;

    // C2H3 + H <=> C2H2 + H2
    k = arrhenius(4.34, 0.73, 3080.0, log_t, inverse_t);
    q = k * c_C2H3 * c_H - k * c_C2H2 * c_H2 * (g_C2H2 * g_H2 / (g_C2H3 * g_H));
    w_C2H3 -= q; w_H -= q; w_C2H2 += q; w_H2 += q;

    // CH4 + CH <=> CH3 + CH2
    k = arrhenius(3.66, 0.81, 3860.0, log_t, inverse_t);
    q = k * c_CH4 * c_CH - k * c_CH3 * c_CH2 * (g_CH3 * g_CH2 / (g_CH4 * g_CH));
    w_CH4 -= q; w_CH -= q; w_CH3 += q; w_CH2 += q;

    // C2H2 + CH3O <=> C2H + CH3OH
    k = arrhenius(1.02, 0.14, 2190.0, log_t, inverse_t);
    q = k * c_C2H2 * c_CH3O - k * c_C2H * c_CH3OH * (g_C2H * g_CH3OH / (g_C2H2 * g_CH3O));
    w_C2H2 -= q; w_CH3O -= q; w_C2H += q; w_CH3OH += q;

    // CO + OH <=> CO2 + H
    k = arrhenius(1.22, 0.09, 700.0, log_t, inverse_t);
    q = k * c_CO * c_OH - k * c_CO2 * c_H * (g_CO2 * g_H / (g_CO * g_OH));
    w_CO -= q; w_OH -= q; w_CO2 += q; w_H += q;

    // CH3OH + O2 <=> CH3O + HO2
    k = arrhenius(4.30, 0.38, 320.0, log_t, inverse_t);
    q = k * c_CH3OH * c_O2 - k * c_CH3O * c_HO2 * (g_CH3O * g_HO2 / (g_CH3OH * g_O2));
    w_CH3OH -= q; w_O2 -= q; w_CH3O += q; w_HO2 += q;

    // C2H6 + CH <=> C2H5 + CH2
    k = arrhenius(2.71, 0.85, 330.0, log_t, inverse_t);
    q = k * c_C2H6 * c_CH - k * c_C2H5 * c_CH2 * (g_C2H5 * g_CH2 / (g_C2H6 * g_CH));
    w_C2H6 -= q; w_CH -= q; w_C2H5 += q; w_CH2 += q;

    // CH + O <=> C + OH
    k = arrhenius(5.22, 0.67, 3760.0, log_t, inverse_t);
    q = k * c_CH * c_O - k * c_C * c_OH * (g_C * g_OH / (g_CH * g_O));
    w_CH -= q; w_O -= q; w_C += q; w_OH += q;

    // H2O2 + O <=> HO2 + OH
    k = arrhenius(5.76, 0.58, 650.0, log_t, inverse_t);
    q = k * c_H2O2 * c_O - k * c_HO2 * c_OH * (g_HO2 * g_OH / (g_H2O2 * g_O));
    w_H2O2 -= q; w_O -= q; w_HO2 += q; w_OH += q;

    // C2H4 + O <=> CH3 + HCO
    k = arrhenius(1.18, 0.77, 2810.0, log_t, inverse_t);
    q = k * c_C2H4 * c_O - k * c_CH3 * c_HCO * (g_CH3 * g_HCO / (g_C2H4 * g_O));
    w_C2H4 -= q; w_O -= q; w_CH3 += q; w_HCO += q;

    // C2H5 + CO <=> C2H4 + HCO
    k = arrhenius(3.65, 0.24, 3030.0, log_t, inverse_t);
    q = k * c_C2H5 * c_CO - k * c_C2H4 * c_HCO * (g_C2H4 * g_HCO / (g_C2H5 * g_CO));
    w_C2H5 -= q; w_CO -= q; w_C2H4 += q; w_HCO += q;

    // CH3 + C <=> CH2 + CH
    k = arrhenius(4.74, 0.93, 510.0, log_t, inverse_t);
    q = k * c_CH3 * c_C - k * c_CH2 * c_CH * (g_CH2 * g_CH / (g_CH3 * g_C));
    w_CH3 -= q; w_C -= q; w_CH2 += q; w_CH += q;

    // H + O2 <=> O + OH
    k = arrhenius(3.75, 0.87, 1120.0, log_t, inverse_t);
    q = k * c_H * c_O2 - k * c_O * c_OH * (g_O * g_OH / (g_H * g_O2));
    w_H -= q; w_O2 -= q; w_O += q; w_OH += q;

    // CH4 + O <=> CH3 + OH
    k = arrhenius(5.14, 0.24, 1120.0, log_t, inverse_t);
    q = k * c_CH4 * c_O - k * c_CH3 * c_OH * (g_CH3 * g_OH / (g_CH4 * g_O));
    w_CH4 -= q; w_O -= q; w_CH3 += q; w_OH += q;

    // C2H2 + H <=> C2H + H2
    k = arrhenius(4.23, 0.45, 3780.0, log_t, inverse_t);
    q = k * c_C2H2 * c_H - k * c_C2H * c_H2 * (g_C2H * g_H2 / (g_C2H2 * g_H));
    w_C2H2 -= q; w_H -= q; w_C2H += q; w_H2 += q;

    // C2H3 + O <=> C2H2 + OH
    k = arrhenius(4.77, 0.39, 2080.0, log_t, inverse_t);
    q = k * c_C2H3 * c_O - k * c_C2H2 * c_OH * (g_C2H2 * g_OH / (g_C2H3 * g_O));
    w_C2H3 -= q; w_O -= q; w_C2H2 += q; w_OH += q;

    // CO + HO2 <=> CO2 + OH
    k = arrhenius(4.00, 0.94, 3040.0, log_t, inverse_t);
    q = k * c_CO * c_HO2 - k * c_CO2 * c_OH * (g_CO2 * g_OH / (g_CO * g_HO2));
    w_CO -= q; w_HO2 -= q; w_CO2 += q; w_OH += q;

    // CH3 + HO2 <=> CH2 + H2O2
    k = arrhenius(3.09, 0.08, 2760.0, log_t, inverse_t);
    q = k * c_CH3 * c_HO2 - k * c_CH2 * c_H2O2 * (g_CH2 * g_H2O2 / (g_CH3 * g_HO2));
    w_CH3 -= q; w_HO2 -= q; w_CH2 += q; w_H2O2 += q;

    // C2H5 + C <=> C2H4 + CH
    k = arrhenius(2.18, 0.93, 1020.0, log_t, inverse_t);
    q = k * c_C2H5 * c_C - k * c_C2H4 * c_CH * (g_C2H4 * g_CH / (g_C2H5 * g_C));
    w_C2H5 -= q; w_C -= q; w_C2H4 += q; w_CH += q;

    // CH3O + CH3 <=> CH2O + CH4
    k = arrhenius(3.08, 0.57, 3160.0, log_t, inverse_t);
    q = k * c_CH3O * c_CH3 - k * c_CH2O * c_CH4 * (g_CH2O * g_CH4 / (g_CH3O * g_CH3));
    w_CH3O -= q; w_CH3 -= q; w_CH2O += q; w_CH4 += q;

    // C2H5 + H <=> C2H4 + H2
    k = arrhenius(4.37, 0.52, 2670.0, log_t, inverse_t);
    q = k * c_C2H5 * c_H - k * c_C2H4 * c_H2 * (g_C2H4 * g_H2 / (g_C2H5 * g_H));
    w_C2H5 -= q; w_H -= q; w_C2H4 += q; w_H2 += q;

    // C2H6 + O <=> C2H5 + OH
    k = arrhenius(1.78, 0.40, 960.0, log_t, inverse_t);
    q = k * c_C2H6 * c_O - k * c_C2H5 * c_OH * (g_C2H5 * g_OH / (g_C2H6 * g_O));
    w_C2H6 -= q; w_O -= q; w_C2H5 += q; w_OH += q;

    // CH2 + O <=> CH + OH
    k = arrhenius(1.81, 0.50, 2670.0, log_t, inverse_t);
    q = k * c_CH2 * c_O - k * c_CH * c_OH * (g_CH * g_OH / (g_CH2 * g_O));
    w_CH2 -= q; w_O -= q; w_CH += q; w_OH += q;

    // H2O + H <=> OH + H2
    k = arrhenius(5.58, 0.52, 2460.0, log_t, inverse_t);
    q = k * c_H2O * c_H - k * c_OH * c_H2 * (g_OH * g_H2 / (g_H2O * g_H));
    w_H2O -= q; w_H -= q; w_OH += q; w_H2 += q;

    rates[point] = w_H2;
    rates[n + point] = w_H;
    rates[2 * n + point] = w_O;
    rates[3 * n + point] = w_O2;
    rates[4 * n + point] = w_OH;
    rates[5 * n + point] = w_H2O;
    rates[6 * n + point] = w_HO2;
    rates[7 * n + point] = w_H2O2;
    rates[8 * n + point] = w_C;
    rates[9 * n + point] = w_CH;
    rates[10 * n + point] = w_CH2;
    rates[11 * n + point] = w_CH3;
    rates[12 * n + point] = w_CH4;
    rates[13 * n + point] = w_CO;
    rates[14 * n + point] = w_CO2;
    rates[15 * n + point] = w_HCO;
    rates[16 * n + point] = w_CH2O;
    rates[17 * n + point] = w_CH3O;
    rates[18 * n + point] = w_CH3OH;
    rates[19 * n + point] = w_C2H;
    rates[20 * n + point] = w_C2H2;
    rates[21 * n + point] = w_C2H3;
    rates[22 * n + point] = w_C2H4;
    rates[23 * n + point] = w_C2H5;
    rates[24 * n + point] = w_C2H6;
    rates[25 * n + point] = w_HCCO;
    rates[26 * n + point] = w_CH2CO;
}

void run(const double *temperature, const double *moles, double *rates, int n)
{
    production_rates<<<(n + 127) / 128, 128>>>(temperature, moles, rates, n);
}

// Every species reacts, and carbon, hydrogen and oxygen are conserved.
int main()
{
    const int n = 44, atoms[3][N_SPECIES] = {
        {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2},
        {2, 1, 0, 0, 1, 2, 1, 2, 0, 1, 2, 3, 4, 0, 0, 1, 2, 3, 4, 1, 2, 3, 4, 5, 6, 1, 2},
        {0, 0, 1, 2, 1, 1, 2, 2, 0, 0, 0, 0, 0, 1, 2, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1}};
    double *temperature, *moles, *rates;
    cudaMallocManaged(&temperature, n * sizeof(double));
    cudaMallocManaged(&moles, N_SPECIES * n * sizeof(double));
    cudaMallocManaged(&rates, N_SPECIES * n * sizeof(double));
    for (int i = 0; i < N_SPECIES * n; i++) {
        temperature[i % n] = 900 + 30 * (i % n);
        moles[i] = 0.01 * (1 + i * 7 % 11);
    }
    run(temperature, moles, rates, n);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 2;
    for (int i = 0; i < 3 * n; i++) {
        double net = 0, gross = 0;
        for (int s = 0; s < N_SPECIES; s++) {
            const double rate = rates[s * n + i / 3];
            if (rate == 0)
                return 1;
            net += atoms[i % 3][s] * rate;
            gross += atoms[i % 3][s] * fabs(rate);
        }
        if (!(fabs(net) < 1e-12 * gross))
            return 1;
    }
    return 0;
}
